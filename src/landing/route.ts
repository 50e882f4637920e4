// A route is a way into the base: git alone, or a pull request. `wt land` and the daemon use both through this.

import { describeHolder, obstacleToLease, takeLease } from "../model/leases.ts";
import type { WtError } from "../platform/errors.ts";
import type { Environment } from "../platform/process.ts";
import { transaction } from "../platform/store/store.ts";
import type { Task } from "../tasks/task.ts";
import type { AskTrust } from "../tasks/trust.ts";
import { type Check, type GateFacts, type Hold, pending, type Review, type Work } from "./gate/facts.ts";
import { type Gate, judge } from "./gate/gate.ts";
import type { Site } from "./local/site.ts";
import type { LandingSettings, Method, RouteName } from "./settings.ts";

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
  /** Of a set, land this member alone. */
  only?: boolean;
  /** No task is to be merged into its parent. */
  fromBottom?: boolean;
  earlier?: Earlier;
  /** What the person chose, which holds for each member of a set. */
  flags?: { route?: RouteName; method?: Method; verify?: string[]; askTrust?: AskTrust };
  /** Where the checks of a set's member find the others. */
  company?: Company;
};

/** What became of the tasks that came before in the same queue, and of the rest of their sets, by id. */
export type Earlier = Map<string, { outcome: Landing["outcome"] | "failed"; base: string | null }>;

export type Company = {
  env: Environment;
  /** The set as it is without this landing, if no part has landed. `key` names the commits of its bases. */
  before: { key: string; open(site: Site, held: AsyncDisposableStack): Promise<Environment> } | null;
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
  /** For a set, what became of each member. `outcome` is then that of the whole. */
  set?: MemberLanding[];
};

/** A task with the route and the settings of its own repo. */
export type Part = { task: Task; route: Route; request: LandRequest };

/** `waits`: nothing holds it back but another member. */
export type MemberLanding = Part & { landing: Landing; error?: WtError; waits?: boolean };

/** A landing that has come as far as it can before its checks. `again`: the base or the task has changed meanwhile. */
export type Staged = {
  /** What the gate says so far. */
  known: Landing;
  /** The commit that would land, and its checkout if there is one. */
  result: { commit: string; site: Site | null };
  /** Null when it has no check to run here. */
  checks: { setUp(company: Company): Promise<void>; run(company?: Company): Promise<void> } | null;
  /** Judges it afresh, and may close its checkout. */
  judge(): Promise<Landing | "again">;
  /** Only once `judge` has said `ready`. */
  merge(): Promise<Landing | "again">;
};

/** Each call may be repeated, at any time and after any crash. A failure that may pass is thrown. */
export type Route = {
  name: RouteName;
  /**
   * Puts the task's commits where reviewers and checks see them, and takes in any that were added there.
   * Returns the head to review, which the task's worktree then has; null when there is nothing to review.
   */
  publish(task: Task): Promise<string | null>;
  /** One attempt, which never waits for reviewers or outside checks: gate, merge, then `recordLanding` and `clearAway`. */
  land(task: Task, request: LandRequest): Promise<Landing>;
  /** The same attempt in steps, for a set. What it locks and makes lasts as long as `held`. */
  stage(task: Task, request: LandRequest, held: AsyncDisposableStack): Promise<Landing | Staged>;
};

/** How often a landing starts over because something has moved. */
export const ATTEMPTS = 3;

/** The label of a landing's leases. */
export const LANDING = "wt land";

/** Merges with the task's write lease held, or else says who is in the way. */
export async function asLastStep<Result>(task: Task, merge: () => Promise<Result>): Promise<Result | Hold> {
  const taken = transaction(() => lastStepHold(task) ?? takeLease(task, "write", LANDING));
  if ("detail" in taken) return taken;
  using _lease = taken;
  return await merge();
}

export function lastStepHold(task: Task): Hold | null {
  const holder = obstacleToLease(task, "write");
  return holder ? pending(describeHolder(holder), "Let it finish, then try again.") : null;
}

/** One that has not been judged, and has moved and removed nothing. */
export function blankLanding(outcome: Landing["outcome"], base: string): Landing {
  return { outcome, base, commit: null, gate: null, checks: [], reviews: [], removed: false, remarks: [] };
}

/** The gate's answer on these facts. */
export function judgedLanding(facts: GateFacts): Landing {
  const gate = judge(facts);
  return { ...blankLanding(gate.verdict, facts.base), gate, checks: facts.checks, reviews: facts.reviews };
}
