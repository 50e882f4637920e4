// The status pill of a task's cmux row.

import { mapParallel } from "../../platform/parallel.ts";
import { listSome } from "../../platform/text.ts";
import type { PillFacts } from "../rows.ts";
import { cmux } from "./cli.ts";
import { isRowOf } from "./identity.ts";
import { listWorkspaces } from "./workspaces.ts";

const KEY = "wt";
const COLOURS = { conflicts: "#e5484d", dirty: "#f5a623", ahead: "#30a46c" };

/** Null for a task with nothing to show. */
function pillFor({ ahead, dirty, conflicts }: PillFacts): { text: string; colour: string } | null {
  const parts = [
    ahead && `${ahead} ahead`,
    dirty && `${dirty} dirty`,
    conflicts.length && `conflicts with ${listSome(conflicts, 2)}`,
  ].filter(Boolean);
  const colour = COLOURS[conflicts.length > 0 ? "conflicts" : dirty ? "dirty" : "ahead"];
  return parts.length > 0 ? { text: parts.join(" · "), colour } : null;
}

export async function showPills(tasks: PillFacts[]): Promise<void> {
  await mapParallel(await listWorkspaces(), async (workspace) => {
    const task = tasks.find(({ key }) => isRowOf(workspace, key));
    if (!task) return;
    const pill = pillFor(task);
    const change = pill ? ["set-status", KEY, pill.text, "--color", pill.colour] : ["clear-status", KEY];
    await cmux([...change, "--workspace", workspace.id]);
  });
}
