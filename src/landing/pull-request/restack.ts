// Puts a task's own commits on its base as GitHub has it, and its pull request at the result.

import { isAncestor } from "../../git/git.ts";
import { readRefs, upstreamOf } from "../../git/refs.ts";
import { readPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import { takeLease } from "../../model/leases.ts";
import { refused } from "../../platform/errors.ts";
import { baseUpstream } from "../../tasks/base.ts";
import { readCourse, requireAtRest, takeInBase } from "../../tasks/sync.ts";
import type { Task } from "../../tasks/task.ts";
import { lastLanding } from "../landed.ts";
import { LANDING } from "../route.ts";
import { pullOf, updatePull } from "./record.ts";
import { fetchBranches, pushBranch } from "./transfer.ts";

/** With `conflicts`, nothing has changed. */
export type Caught = { conflicts: string[]; updated: boolean };

/**
 * It rebases, and pushes with a lease, only a branch that `wt` made and that has nothing on GitHub which is not here.
 * Any other has the base merged in, and is pushed with its next commits. Refuses a worktree that is in use or not clean.
 */
export async function restackPull(task: Task, github: GitHubRemote): Promise<Caught> {
  const { repo, branch } = task;
  const pull = pullOf(task);
  if (pull && (await readPull(github, pull.number)).state !== "open") return { conflicts: [], updated: false };
  const refs = await readRefs(repo);
  const onto = refs.get(`refs/remotes/${baseUpstream(repo, refs, task.base)}`);
  const course = await readCourse(task, onto);
  const below = task.landedParent === null ? null : lastLanding({ id: task.landedParent });
  // Rebased there, it would go without its parent's changes.
  if (course.start && below?.route === "local" && !(await isAncestor(repo.root, below.commit, course.base.commit))) {
    const cause = `The task under "${task.name}" has landed on ${below.base} here, but ${course.base.name} does not have it.`;
    throw refused("unpushed-base", cause, `Push ${below.base} first.`);
  }
  const [pushed] = pull && branch !== null ? await fetchBranches(repo, github.remote, [branch]) : [];
  const isKnown = pushed
    ? pushed === pull?.synced || (await isAncestor(repo.root, pushed, course.head))
    : !upstreamOf(refs, branch ?? "");
  const mayReplace = isKnown && task.ownsBranch && !pull?.borrowed;
  let head = course.head;
  if (!course.isLevel) {
    using _lease = takeLease(task, "write", LANDING);
    await requireAtRest(task);
    // If this process dies before the push, the next one sees a branch that was rewritten here alone.
    if (mayReplace && pushed) updatePull(task, { synced: pushed });
    const now = await readCourse(task, onto);
    let taken = await takeInBase(task, now, mayReplace ? "rebase" : "merge", { backsOut: true });
    if (taken.conflicts.length > 0 && taken.synced.method === "rebase")
      taken = await takeInBase(task, now, "merge", { backsOut: true });
    if (taken.conflicts.length > 0) return { conflicts: taken.conflicts, updated: false };
    head = taken.synced.commit;
  }
  if (mayReplace && pushed && pushed !== head && branch !== null) {
    updatePull(task, { stale: true });
    await pushBranch(task.missing ? repo.root : task.path, github.remote, branch, pushed);
    updatePull(task, { synced: head });
  }
  return { conflicts: [], updated: head !== course.head };
}
