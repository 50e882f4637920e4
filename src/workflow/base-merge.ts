// Merges the base into a task's worktree and leaves the merge open. The commit after the fix job concludes it.
// An agent's sandbox may not let it write to git, so it is never asked to merge.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, gitError } from "../git/git.ts";
import { readRefs } from "../git/refs.ts";
import type { RouteName } from "../landing/settings.ts";
import { takeLease } from "../model/leases.ts";
import { refused } from "../platform/errors.ts";
import { readRaw } from "../platform/files.ts";
import { listSome } from "../platform/text.ts";
import { baseUpstream, type Tip } from "../tasks/base.ts";
import { compareWith, readStanding } from "../tasks/status/standing.ts";
import type { Course } from "../tasks/sync.ts";
import { lostToDrivers, mergeOfBase } from "../tasks/take-in.ts";
import type { Task } from "../tasks/task.ts";
import { updateCheckout } from "../tasks/update-checkout.ts";

const MESSAGE = "Take in the base for a fix";

/** For a pull request it is the remote's side: the local one may hold commits that were never meant to be pushed. */
export async function baseOn(route: RouteName, task: Task): Promise<Tip | null> {
  const refs = await readRefs(task.repo);
  if (route === "local") return (await readStanding(task, refs)).base;
  return refs.get(`refs/remotes/${baseUpstream(task.repo, refs, task.base)}`) ?? null;
}

/** `known` is where the task's own changes start, for a caller that has found that it must take in the base. */
export async function openBaseMerge(task: Task, base: Tip, known?: Pick<Course, "start">): Promise<void> {
  if (hasOpenBaseMerge(task)) return;
  const head = await git(task.path, ["rev-parse", "HEAD"]);
  const { behind, start } = known
    ? { behind: null, ...known }
    : await compareWith(task, head, base, await readRefs(task.repo));
  if (behind === 0 && start === null) return;
  const meeting = { head, base: base.commit, start };
  const lost = Object.values(await lostToDrivers(task.repo, meeting, "task")).flat();
  if (lost.length > 0) {
    throw refused(
      "merge-driver",
      `A merge driver would drop one side's changes to ${listSome(lost)}.`,
      `Merge ${base.name} into the task yourself, and commit the version that should land.`,
    );
  }
  using _lease = takeLease(task, "write", "the daemon");
  const update = await mergeOfBase(task, meeting, { message: MESSAGE, staysOpen: true });
  const result = await updateCheckout(task.repo, task, update);
  if (!hasOpenBaseMerge(task)) throw gitError(update.args, result);
}

/** One that a person started does not count. */
export function hasOpenBaseMerge({ gitDir }: Task): boolean {
  return existsSync(join(gitDir, "MERGE_HEAD")) && (readRaw(join(gitDir, "MERGE_MSG")) ?? "").startsWith(MESSAGE);
}
