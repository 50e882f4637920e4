// Moves a task and its pull request off a base that has been merged, to where that base went.

import { mergeBase, resolveCommit } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import { changeBase, readPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import { messageOf } from "../../platform/errors.ts";
import { baseBranch } from "../../tasks/base.ts";
import { childrenOf } from "../../tasks/stack.ts";
import { readState } from "../../tasks/status/status.ts";
import { syncTask } from "../../tasks/sync.ts";
import { listTasks, refreshTask, type Task, updateTask } from "../../tasks/task.ts";
import { baseConflicts } from "../gate/offline-facts.ts";
import { lastLanding } from "../landed.ts";
import { forgetPull, pullOf, updatePull } from "./record.ts";
import { readSpentBase, readStranding, type SpentBase } from "./spent-base.ts";
import { fetchBranches } from "./transfer.ts";

/** Returns the task as it then is. While there is no news of the task or its parent, it asks GitHub nothing. */
export async function leaveSpentBase(given: Task, github: GitHubRemote): Promise<Task> {
  let task = refreshTask(given);
  const left = new Set<string>();
  for (let spent = await spentUnder(task, github); spent && !left.has(spent.branch); ) {
    const moved = await moveOff(task, github, spent);
    if (!moved) break;
    left.add(spent.branch);
    task = moved;
    spent = await spentUnder(task, github);
  }
  if (left.size > 0 || pullOf(task)?.owesMerge) await takeInNewBase(task);
  return task;
}

/** Moves the pull requests that are based on a task which has just landed, before anyone merges one. Returns remarks. */
export async function retargetChildren(parent: Task, github: GitHubRemote): Promise<string[]> {
  const remarks: string[] = [];
  for (const child of childrenOf(parent).filter(pullOf)) {
    try {
      const spent = await spentUnder(child, github);
      if (spent && (await moveOff(child, github, spent)))
        remarks.push(`${spent.into} is now the base of ${child.name}.`);
    } catch (error) {
      remarks.push(`"${child.name}" is still based on ${parent.branch}: ${messageOf(error)}`);
    }
  }
  return remarks;
}

async function spentUnder(task: Task, github: GitHubRemote): Promise<SpentBase | null> {
  const { repo } = task;
  const branch = baseBranch(repo, await readRefs(repo), task.base);
  if (branch === null || task.rulesLost) return null;
  const pull = pullOf(task);
  const parent = listTasks(repo).find((other) => other.branch === branch);
  const landed = parent && lastLanding(parent);
  const hasLanded = landed && landed.head === (await resolveCommit(repo.root, `refs/heads/${branch}`));
  const isQuiet = pull?.seen && !pull.stale && !pull.seen.spent?.isTask;
  if (isQuiet && (!hasLanded || pull.seen?.state !== "open")) return null;
  return readSpentBase(task, github, branch, await resolveCommit(repo.root, `refs/remotes/${github.remote}/${branch}`));
}

/** Null when it stays. GitHub's side moves first, so that this can be repeated after a failure. */
async function moveOff(task: Task, github: GitHubRemote, spent: SpentBase): Promise<Task | null> {
  const number = pullOf(task)?.number;
  const pull = number === undefined ? null : await readPull(github, number);
  const isOnIt = !pull || pull.base.ref === spent.branch;
  // Anyone else's branch is left only after a person, or GitHub, has moved the pull request.
  if (!spent.isTask && pull?.base.ref !== spent.into) return null;
  if (pull && isOnIt) {
    const merge = { base: spent.branch, baseCommit: pull.merge_commit_sha ?? "" };
    if (pull.state === "open") await changeBase(github, pull.number, spent.into);
    if (pull.merged && !(await readStranding(task, github, merge, pull.merged_at))) return null;
    if (pull.merged) forgetPull(task);
  }
  const base = pull && !isOnIt ? pull.base.ref : spent.into;
  await fetchBranches(task.repo, github.remote, [base]);
  const fork = (await mergeBase(task.repo.root, spent.head, `refs/heads/${task.branch}`)) ?? task.fork;
  updatePull(task, { stale: true, setback: null, owesMerge: true });
  return updateTask(task, { base, fork, parent: null });
}

/**
 * After a squash, GitHub would merge the parent's commits again. Where a merge of the new base cannot put that right
 * unattended, the gate asks for `wt sync`.
 */
async function takeInNewBase(task: Task): Promise<void> {
  const state = await readState(task);
  if (state.standing.start) {
    const isFree = state.changes?.length === 0 && (await baseConflicts(state)).length === 0;
    if (!isFree) return;
    await syncTask(task, "merge", false);
  }
  updatePull(task, { owesMerge: false });
}
