// A route is a way into the base: git alone, or a pull request. `wt land` and the daemon use both through this.

import { describeHolder, obstacleToLease, takeLease } from "../model/leases.ts";
import { transaction } from "../platform/store/store.ts";
import type { Task } from "../tasks/task.ts";
import type { Check, Hold, Review, Work } from "./gate/facts.ts";
import type { Gate } from "./gate/gate.ts";
import type { LandingSettings, RouteName } from "./settings.ts";

export type LandRequest = {
  /** Read once for a whole queue, so that one task cannot loosen the rules for the next. */
  settings: LandingSettings;
  /** Ask again just before merging: a job may have been queued while the checks ran. */
  work: (task: Task) => Work;
  /** The daemon decided to land it, and no person did. */
  unattended: boolean;
  /** Judge it, but move and remove nothing. */
  dryRun?: boolean;
  /** Leave the task in place once it has landed. */
  keep?: boolean;
  /** The caller's folder: a task is not removed from under it. */
  cwd?: string;
  /** Ends a running check, and throws. */
  signal?: AbortSignal;
  /** Told of each step that may take long. */
  onProgress?: (message: string) => void;
};

export type Landing = {
  /** `ready` comes only from a dry run. `empty`: the task has no change to land. */
  outcome: "landed" | "empty" | Gate["verdict"];
  base: string;
  /** The base's commit that holds the task, once it has landed. */
  commit: string | null;
  /** Null when it was not judged: it was empty, or had landed already. */
  gate: Gate | null;
  /** What the gate was told, for the brief of a fix. */
  checks: Check[];
  reviews: Review[];
  removed: boolean;
  /** Such as why a landed task was kept. */
  remarks: string[];
};

/** Both calls may be repeated, at any time and after any crash. A failure that may pass is thrown. */
export type Route = {
  name: RouteName;
  /**
   * Puts the task's commits where reviewers and checks see them, and takes in any that were added there.
   * Returns the head to review, which the task's worktree then has; null when there is nothing to review.
   */
  publish(task: Task): Promise<string | null>;
  /** One attempt, which never waits for reviewers or outside checks: gate, merge, then `recordLanding` and `clearAway`. */
  land(task: Task, request: LandRequest): Promise<Landing>;
};

/** The label of a landing's leases. */
export const LANDING = "wt land";

/** Merges with the task's write lease held, or else says who is in the way. */
export async function asLastStep<Result>(task: Task, merge: () => Promise<Result>): Promise<Result | Hold> {
  const taken = transaction(() => obstacleToLease(task, "write") ?? takeLease(task, "write", LANDING));
  if ("label" in taken)
    return { state: "pending", detail: describeHolder(taken), next: "Let it finish, then try again." };
  using _lease = taken;
  return await merge();
}
