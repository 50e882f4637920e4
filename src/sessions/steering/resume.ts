// Gives a task its row and its agent again.

import { occupantsOf } from "../../model/leases.ts";
import { untakenMessages } from "../../model/messages.ts";
import { livePresence, presenceOf } from "../../model/presence.ts";
import { requireWritableState } from "../../platform/store/store.ts";
import type { Row } from "../../rows/rows.ts";
import { findRow, openRow } from "../../tasks/row.ts";
import { taskSettings } from "../../tasks/settings.ts";
import type { Task } from "../../tasks/task.ts";
import { adoptLastSession, isErrand, openAgentOf } from "./agent.ts";
import { ensureCourier } from "./summon.ts";

/** As `--json` prints it. */
export type Resumed = {
  name: string;
  repo: string;
  agent: "started" | "running" | "none" | "failed";
  row: Row | null;
  remarks: string[];
};

/** A row on a host first reads the login's profile. */
const START_MS = 15_000;

/** Whether it was on a terminal, and nobody ended it on purpose. */
export function wasLeftOpen(task: Task): boolean {
  const { launched, dismissed } = presenceOf(task);
  return (task.hasRow || launched !== null) && !dismissed && !task.missing;
}

/** Returns once its agent has been seen to start. */
export async function resumeTask(task: Task): Promise<Resumed> {
  requireWritableState();
  const known = { name: task.name, repo: task.repo.root };
  const refusal = (why: string): Resumed => ({ ...known, agent: "failed", row: null, remarks: [why] });
  if (task.missing) return refusal(`Its folder is gone. Make it again with: wt attach ${task.name}`);
  if (untakenMessages(task).length > 0 && openAgentOf(task)) ensureCourier(task.id);
  const [occupant] = occupantsOf(task);
  if (occupant && !openAgentOf(task) && isErrand(occupant))
    return refusal(`It is in use by ${occupant.label}. Let that finish, then run this again.`);
  if (occupant) return { ...known, agent: "running", row: await findRow(task), remarks: [] };

  const before = presenceOf(task).launched?.at;
  const adopted = adoptLastSession(task);
  const { row, remarks, isComing } = await openRow(adopted);
  if (row && (adopted.agent ?? taskSettings(task.repo).agent) === "none")
    return { ...known, agent: "none", row, remarks };
  const deadline = Date.now() + (isComing ? START_MS : 0);
  while (presenceOf(task).launched?.at === before && Date.now() < deadline) await Bun.sleep(25);
  if (livePresence(task).launched) return { ...known, agent: "started", row, remarks };
  return {
    ...known,
    agent: "failed",
    row,
    remarks: isComing ? [...remarks, `See why with: wt read ${task.name} --screen`] : remarks,
  };
}
