// Winds a team down. The removal check decides what may go; mail, notes and memory always stay.

import type { Repo } from "../git/repo.ts";
import { occupantsOf } from "../model/leases.ts";
import { WtError } from "../platform/errors.ts";
import { closeWindow, findPane, ownWindow } from "../rows/tmux/index.ts";
import { viewOf, whyNotType } from "../sessions/steering/typing.ts";
import { checkRemoval, removeTask } from "../tasks/removal/remove.ts";
import type { Obstacle } from "../tasks/removal/verdict.ts";
import { readTaskChanges } from "../tasks/scope-audit.ts";
import { readState } from "../tasks/status/status.ts";
import type { Task } from "../tasks/task.ts";
import { archiveFiles, archiveMailbox, newArchive } from "./archive.ts";
import { stopHiding } from "./init/hide.ts";
import { existingLocalFiles } from "./init/local-files.ts";
import { removeRootBlock, rootDocs } from "./init/root-docs.ts";
import { memberTasks, openSessionsOf } from "./members.ts";
import { keepSeat } from "./rejoin.ts";
import { mailRoot, rememberTopology } from "./team.ts";
import { WATCH_WINDOW } from "./tmux/up.ts";
import { whyNoIdleAgent } from "./tmux/watch.ts";
import type { Member, Topology } from "./topology/schema.ts";

/** `reason` says why a member stays. `archive` holds the mail and notes of one that went. */
export type ClosedMember = { name: string; removed: boolean; reason: string | null; archive: string | null };

export type CloseOptions = { cwd: string; dryRun: boolean };

const EXIT_WAIT_MS = 10_000;

/** The members that stay are still a team. With the last one go the watcher and the block in the root docs. */
export async function closeTeam(repo: Repo, topology: Topology, options: CloseOptions): Promise<ClosedMember[]> {
  const root = mailRoot(repo, topology);
  const results: ClosedMember[] = [];
  let { agents } = topology;
  for (const member of topology.agents) {
    const { name } = member;
    const task = memberTasks(repo, topology).find((one) => one.name === name);
    const reason = task ? await whyKept(task, options.cwd) : null;
    const result =
      reason || options.dryRun
        ? { name, removed: false, reason, archive: null }
        : await dismiss(repo, root, member, task, options.cwd);
    results.push(result);
    if (!result.removed) continue;
    agents = agents.filter((one) => one !== member);
    rememberTopology(repo, { ...topology, agents });
  }
  if (agents.length === 0 && !options.dryRun) {
    await closeWindow(repo, WATCH_WINDOW);
    rootDocs(repo).forEach(removeRootBlock);
  }
  return results;
}

async function whyKept(task: Task, cwd: string): Promise<string | null> {
  const [obstacles, { uncommitted }] = await Promise.all([
    checkRemoval(task, { cwd }),
    readState(task).then(readTaskChanges),
  ]);
  const canEndAgent = obstacles.some(({ code }) => code === "in-use") && (await idlesInOwnWindow(task));
  const givesWay = ({ code }: Obstacle): boolean =>
    (code === "dirty" && uncommitted.length === 0) || (code === "in-use" && canEndAgent);
  return obstacles.flatMap((obstacle) => (givesWay(obstacle) ? [] : obstacle.reason)).join("; ") || null;
}

async function idlesInOwnWindow({ repo, name }: Task): Promise<boolean> {
  const window = await ownWindow(repo, name);
  const pane = window && (await findPane(window));
  const sessions = openSessionsOf(repo, name);
  if (!pane || sessions.some((session) => session.pane !== pane.id)) return false;
  return !(await whyNoIdleAgent(pane, sessions)) && !whyNotType(await viewOf({ kind: "tmux", id: pane.id }));
}

async function dismiss(
  repo: Repo,
  root: string,
  member: Member,
  task: Task | undefined,
  cwd: string,
): Promise<ClosedMember> {
  const { name } = member;
  const archive = newArchive(root, name);
  await closeWindow(repo, name);
  if (task) {
    for (const deadline = Date.now() + EXIT_WAIT_MS; occupantsOf(task).length > 0 && Date.now() < deadline; )
      await Bun.sleep(50);
    const { localOnly } = await readTaskChanges(await readState(task));
    const notes = [...localOnly, ...(task.missing ? [] : await existingLocalFiles(task))];
    archiveFiles(root, task, [...new Set(notes)], archive);
    try {
      await removeTask(task, { cwd });
    } catch (error) {
      if (!(error instanceof WtError) || error.details.exit !== "refused") throw error;
      return { name, removed: false, reason: `${error.message} Its notes are in ${archive}`, archive };
    }
    keepSeat(archive, task, member, notes);
  }
  await stopHiding(repo, name);
  archiveMailbox(root, name, archive);
  return { name, removed: true, reason: null, archive };
}
