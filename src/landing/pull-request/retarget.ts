// Moves a task and its pull request off a base that has been merged, to where that base went, and a pull request to the
// base that its task was given here. GitHub is told the new base before the branch is pushed: the other way round, the
// pull request would show the new base's commits as its own.

import { isAncestor, mergeBase, resolveCommit } from "../../git/git.ts";
import { openOperation } from "../../git/operation.ts";
import { readRefs } from "../../git/refs.ts";
import { splitRemoteName } from "../../git/remotes.ts";
import { changeBase, readPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import { explained, failed, messageOf, refused } from "../../platform/errors.ts";
import { tryLock } from "../../platform/lock.ts";
import { listSome } from "../../platform/text.ts";
import { baseBranch, baseUpstream } from "../../tasks/base.ts";
import { childrenOf } from "../../tasks/stack.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import { readState } from "../../tasks/status/status.ts";
import { listTasks, refreshTask, type Task, updateTask } from "../../tasks/task.ts";
import { baseConflicts } from "../gate/offline-facts.ts";
import { lastLanding } from "../landed.ts";
import { forgetPull, pullLockPath, pullOf, type SpentBase, updatePull } from "./record.ts";
import { restackPull } from "./restack.ts";
import { readSpentBase, readStranding } from "./spent-base.ts";
import { fetchBranches } from "./transfer.ts";

/** Returns the task as it then is. While there is no news of the task or its parent, it asks GitHub nothing. */
export async function leaveSpentBase(given: Task, github: GitHubRemote): Promise<Task> {
  let task = refreshTask(given);
  if (pullOf(task)?.owesBase) await tellBase(task, github);
  const left = new Set<string>();
  for (let spent = await spentUnder(task, github); spent && !left.has(spent.branch); ) {
    const moved = await moveOff(task, github, spent);
    if (!moved) break;
    left.add(spent.branch);
    task = moved;
    spent = await spentUnder(task, github);
  }
  if (left.size > 0 || pullOf(task)?.owesMerge || (await holdsLandedParent(task))) await takeInNewBase(task, github);
  return refreshTask(task);
}

/**
 * Comes when a task has just landed. Its children's pull requests are all moved first, before anyone merges one; then
 * they, and those on top of them, are restacked and pushed. Returns remarks.
 */
export async function retargetChildren(parent: Task, github: GitHubRemote): Promise<string[]> {
  const remarks: string[] = [];
  const moved: Task[] = [];
  for (const child of childrenOf(parent)) {
    try {
      const spent = await spentUnder(child, github);
      const task = spent && (await moveOff(child, github, spent));
      if (!task) continue;
      moved.push(task);
      remarks.push(`${task.base} is now the base of ${child.name}.`);
    } catch (error) {
      remarks.push(`"${child.name}" is still based on ${parent.branch}: ${messageOf(error)}`);
    }
  }
  // Those on top of a task join the list once that one is pushed.
  for (const task of moved) {
    const pull = pullOf(task);
    if (!pull || (pull.seen && pull.seen.state !== "open")) continue;
    try {
      if (await restackUnasked(task, github)) remarks.push(`Restacked ${task.name}, and pushed it to #${pull.number}.`);
      moved.push(...childrenOf(task).filter((child) => !moved.some(({ id }) => id === child.id)));
    } catch (error) {
      remarks.push(`Did not restack ${task.name}: ${explained(error)}`);
    }
  }
  return remarks;
}

/** Nobody has asked to publish this task, so only what is on GitHub already is pushed. Returns whether it moved. */
async function restackUnasked(task: Task, github: GitHubRemote): Promise<boolean> {
  const { repo, name, branch } = task;
  const next = `When it is ready: wt pr ${name} --stack`;
  using lock = tryLock(pullLockPath(task));
  if (!lock) throw refused("in-use", "Another command is pushing or landing it.", next);
  if (!task.ownsBranch || pullOf(task)?.borrowed) throw refused("foreign-branch", "wt did not make its branch.", next);
  const [pushed] = await fetchBranches(repo, github.remote, [branch ?? ""]);
  if (pushed !== (await resolveCommit(repo.root, `refs/heads/${branch}`)))
    throw refused("diverged", "It differs from its pull request.", next);
  const { conflicts, updated } = await restackPull(task, github);
  if (conflicts.length > 0)
    throw refused("conflict", `It conflicts in ${listSome(conflicts)}.`, `Resolve that with: wt sync ${name}`);
  updatePull(task, { owesMerge: false });
  return updated;
}

/** For a task that took its parent's base before it had a pull request. */
async function holdsLandedParent(task: Task): Promise<boolean> {
  if (task.landedParent === null || pullOf(task)) return false;
  return (await readStanding(task, await readRefs(task.repo))).start?.commit === task.fork;
}

async function tellBase(task: Task, github: GitHubRemote): Promise<void> {
  const { repo, name } = task;
  const pull = await readPull(github, pullOf(task)?.number ?? 0);
  const isOpen = pull.state === "open";
  const refs = await readRefs(repo);
  const upstream = baseUpstream(repo, refs, task.base);
  const { remote, branch } = splitRemoteName(refs.remotes, upstream ?? "");
  if (isOpen && (!upstream || remote !== github.remote)) {
    const cause = `#${pull.number} cannot follow "${name}" to ${task.base}, which is not a branch on ${github.remote}.`;
    throw failed("no-base", cause, `If that is a task's, push the two together: wt pr ${name} --stack`);
  }
  if (isOpen && pull.base.ref !== branch) await changeBase(github, pull.number, branch);
  if (isOpen) await fetchBranches(repo, remote, [branch]);
  updatePull(task, { owesBase: false, owesMerge: isOpen, stale: true });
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
  const fork = await forkFrom(task, spent);
  const landedParent = listTasks(task.repo).find(({ branch }) => branch === spent.branch)?.id ?? null;
  updatePull(task, { stale: true, setback: null, owesMerge: true });
  return updateTask(task, { base, fork, parent: null, landedParent });
}

/** If the base was amended after the task left it, the task holds more of its commits than were merged. */
async function forkFrom(task: Task, { head }: SpentBase): Promise<string | null> {
  const { root } = task.repo;
  const ref = `refs/heads/${task.branch}`;
  const { start } = await readStanding(task, await readRefs(task.repo));
  let fork = await mergeBase(root, head, ref);
  for (const later of [task.fork, start?.why === "reverted" ? null : start?.commit]) {
    if (later && (await isAncestor(root, later, ref)) && !(fork && (await isAncestor(root, later, fork)))) fork = later;
  }
  return fork ?? task.fork;
}

/** After a squash, GitHub would merge the parent's commits again. Where that cannot be put right now, the gate asks for `wt sync`. */
async function takeInNewBase(task: Task, github: GitHubRemote): Promise<void> {
  const state = await readState(task);
  const { start, behind } = state.standing;
  // Known without the network, so a task that must wait costs the daemon's polls nothing.
  const isBusy = state.changes?.length !== 0 || task.checkoutBranch !== task.branch || openOperation(task);
  if ((start || behind !== 0) && (isBusy || (await baseConflicts(state)).length > 0)) return;
  if ((await restackPull(task, github)).conflicts.length === 0) updatePull(task, { owesMerge: false });
}
