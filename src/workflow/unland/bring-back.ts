// Gives a task its work again once its landing is off the base. Every step may be repeated, and the record comes last.

import { commitTree, git } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { forgetChecks } from "../../landing/gate/seen-checks.ts";
import { type Landed, recordUnlanding, standingLandings } from "../../landing/landed.ts";
import { forgetPull, pullOf } from "../../landing/pull-request/record.ts";
import { briefOf, editTask, isPiloted, type StoredTask, storedTask, storedTaskNamed } from "../../model/tasks.ts";
import { asWtError, explained, failed, refused } from "../../platform/errors.ts";
import { baseBranch } from "../../tasks/base.ts";
import { createTask } from "../../tasks/create/create.ts";
import { restorableWork, restoreTask } from "../../tasks/kept/restore.ts";
import { BRANCH_PREFIX } from "../../tasks/name.ts";
import { landedSpan } from "../../tasks/status/landed-span.ts";
import { isMerged, readStanding } from "../../tasks/status/standing.ts";
import { syncTask } from "../../tasks/sync.ts";
import { refreshTask, type Task, taskWithId, updateTask } from "../../tasks/task.ts";
import { UNLANDED } from "../unasked.ts";
import { lastImplementNumber, tipOf } from "../work.ts";

/** Throws if something has taken the place of a removed task. */
export async function requireWayBack(repo: Repo, { id, name }: StoredTask): Promise<void> {
  if (taskWithId(repo, id) || (await restorableWork(repo, id))) return;
  const namesake = storedTaskNamed(repo.root, name);
  if (!namesake || namesake.id === id || namesake.phase === "removed") return;
  throw refused("in-the-way", `Another task is named "${name}" now.`, `Rename that one: wt set ${name} --name <name>`);
}

/** For a revert that has just landed, by whatever command. It never throws, and returns remarks. */
export async function afterRevert(repo: Repo, { reverts }: StoredTask): Promise<string[]> {
  const stored = storedTask(reverts?.task ?? null);
  const landed = stored && standingLandings(stored).find(({ commit }) => commit === reverts?.commit);
  if (!landed) return [];
  try {
    return await bringBack(repo, stored, landed);
  } catch (error) {
    return [`"${stored.name}" is not back yet: ${explained(asWtError(error))} Then run: wt unland ${stored.name}`];
  }
}

/** Returns remarks. */
export async function bringBack(repo: Repo, stored: StoredTask, landed: Landed): Promise<string[]> {
  const { task: found, remarks } = await worktreeFor(repo, stored, landed);
  // As it stands it is known to be wrong, so nothing lands or publishes it again unasked.
  const task = updateTask(found, {
    autopilot: isPiloted(found) || found.owner !== null ? "off" : found.autopilot,

    concluded: false,
  });
  if (pullOf(task)?.seen?.state === "merged") forgetPull(task);
  forgetChecks(task);
  remarks.push(...(await applyAgain(task, landed)));
  const head = (await tipOf(task)) ?? "";
  editTask(task.id, {
    verdict: { kind: "note", fact: "unlanded", reason: UNLANDED, head, job: lastImplementNumber(task) },
  });
  recordUnlanding(repo, landed);
  return remarks;
}

type Back = { task: Task; remarks: string[] };

async function worktreeFor(repo: Repo, stored: StoredTask, landed: Landed): Promise<Back> {
  const live = taskWithId(repo, stored.id);
  if (live) return { task: live, remarks: [] };
  await requireWayBack(repo, stored);
  const kept = await restorableWork(repo, stored.id);
  if (!kept) return remake(repo, stored, landed);
  const { task, dropped, remarks } = await restoreTask(repo, kept.id);
  const lost = dropped.length > 0 ? [`These were not kept; make them again: ${dropped.join(", ")}`] : [];
  return { task, remarks: [...remarks, ...lost] };
}

/** Its kept work has expired or was purged, but the base's history has all that it landed. */
async function remake(repo: Repo, stored: StoredTask, landed: Landed): Promise<Back> {
  const { id, name, scope, issue } = stored;
  const span = await landedSpan(repo, landed);
  if (!span) throw failed("not-kept", `Nothing is left of "${name}" to bring back.`, "Start a new task.");
  const message = await git(repo.root, [
    "log",
    "-1",
    "--no-show-signature",
    "--no-merges",
    "--format=%B",
    span.to,
    `^${span.from}`,
    "--",
  ]);
  const startAt = await commitTree(repo.root, { tree: `${span.to}^{tree}`, parents: [span.from], message });
  // Its old branch may still be here or on the remote, with other commits.
  const branch = `${BRANCH_PREFIX}${name}-${startAt.slice(0, 7)}`;
  const base = baseBranch(repo, await readRefs(repo), landed.base) ?? undefined;
  // A planned task keeps its id, agent and checks when it gets a worktree.
  editTask(id, { phase: "planned" });
  try {
    const request = { name, base, branch, startAt, scope, issue, brief: briefOf(stored), fetch: false };
    const { task, remarks } = await createTask(repo, { ...request, autopilot: stored.autopilot && "off" });
    const note = `The worktree of "${name}" was no longer kept, so it is made anew, with what it landed as one commit.`;
    return { task: updateTask(task, { removed_at: null }), remarks: [note, ...remarks] };
  } catch (error) {
    if (!taskWithId(repo, id)) editTask(id, { phase: "removed" });
    throw error;
  }
}

/** Where the base still has the task's commits, git and GitHub would take them as merged until the task is synced. */
async function applyAgain(task: Task, { base }: Landed): Promise<string[]> {
  const standing = await readStanding(task, await readRefs(task.repo));
  if (isMerged(standing)) return [`"${task.name}" has no change that ${base} lacks: its branch has lost that work.`];
  if (standing.start?.why !== "reverted") return [];
  try {
    await syncTask(refreshTask(task), "merge", false);
    return [];
  } catch (error) {
    const { message, details } = asWtError(error);
    const next = details.code === "conflict" ? details.next : `Later, run: wt sync ${task.name} --merge`;
    return [`"${task.name}" has yet to take in ${base}. ${message} ${next}`];
  }
}
