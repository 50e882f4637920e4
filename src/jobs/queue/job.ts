import { WtError } from "../../platform/errors.ts";
import type { RuntimeName, Usage } from "../../runtimes/runtime.ts";

export const ACTIONS = ["ask", "review", "implement"] as const;
export type Action = (typeof ACTIONS)[number];

export const JOB_STATES = ["queued", "running", "succeeded", "blocked", "failed", "cancelled"] as const;
export type JobState = (typeof JOB_STATES)[number];

export const DECISIONS = ["approved", "changes_requested", "blocked", "implemented", "failed"] as const;
export const FAILURE_POLICIES = ["block_parent", "continue", "escalate", "escalate_human"] as const;
export const SYNTHESIS_RULES = ["summary", "vote", "quorum"] as const;

/**
 * - `request`: a person, a comment or the workflow asked for it.
 * - `delegation`: another job's result did.
 * - `continuation`: takes the outcome of delegations back to the agent that made them.
 * - `closing`: a continuation that may not delegate again.
 * - `merge_back`: tells an agent what its temporary worker did.
 */
type JobKind = "request" | "delegation" | "continuation" | "closing" | "merge_back";

/** How a delegated job stands among its siblings. */
export type DelegationRules = {
  deps: string[];
  failure_policy: (typeof FAILURE_POLICIES)[number];
  synthesis_rule: (typeof SYNTHESIS_RULES)[number];
  quorum?: number;
  retry: number;
  fingerprint?: string;
  phase?: string;
};

/** What an agent answered. Its delegations become jobs, so only who was asked for what stays here. */
export type JobResult = {
  decision: (typeof DECISIONS)[number];
  summary: string;
  findings: unknown[];
  changes_made: string[];
  tests_run: string[];
  needs: string[];
  delegations: { id: string; agent?: string; action: Action; prompt: string }[];
  artifact_body?: string;
};

/** Why a job did not succeed, or is waiting, and what to do about it. */
export type Problem = { code: string; message: string; next: string };

/** One headless turn of an agent, as it is stored and as `--json` prints it. */
export type Job = Usage & {
  /** `job-12`, `job-12/delegation/api` or `job-12/continuation`. */
  id: string;
  /** Counts up across all jobs; a short way to name any of them. */
  number: number;
  kind: JobKind;
  state: JobState;
  /** The repo's root. */
  repo: string;
  agent: string;
  action: Action;
  /** The prompt's first line. */
  title: string;
  /** The task whose worktree it runs in, and the name that it has now; null for the main checkout. */
  task_id: string | null;
  task: string | null;
  pull_request: number | null;
  issue: number | null;
  /** The id of the GitHub comment that asked for it. */
  comment: number | null;
  /** It is blocked if its checkout is at any other commit. */
  expected_head: string | null;
  /** The commit that a review looked at, or that an implement job started from. */
  head: string | null;
  /** The commit that an implement job left its branch at; null when it changed nothing. */
  commit: string | null;
  model: string | null;
  timeout_ms: number | null;
  /** Goes up with each retry, but not when a crash or a rate limit puts it back in the queue. */
  attempt: number;
  /** It waits for the delegations it depends on. */
  held: boolean;
  /** It waits out a rate limit until then. */
  not_before: string | null;
  parent_job_id: string | null;
  /** Its own id, for a job that has no parent. */
  root_job_id: string;
  delegation_id: string | null;
  delegation_depth: number;
  delegation: DelegationRules | null;
  /** These three are known once it has started. */
  runtime: RuntimeName | null;
  session: string | null;
  temporary_worker: string | null;
  created_at: string;
  started_at: string | null;
  finished_at: string | null;
  result: JobResult | null;
  error: Problem | null;
};

export function isActive({ state }: Pick<Job, "state">): boolean {
  return state === "queued" || state === "running";
}

/** The job itself, or one of its delegations or continuations at any depth. */
export function descendsFrom({ id }: Job, top: Job): boolean {
  return id === top.id || id.startsWith(`${top.id}/`);
}

/** A finding may be any JSON value. */
export function findingText(finding: unknown): string {
  return typeof finding === "string" ? finding : JSON.stringify(finding);
}

export function problemOf({ message, details }: WtError): Problem {
  return { code: details.code, message, next: details.next };
}

/** Thrown while a job runs, `refused` blocks it and `failed` fails it. */
export function errorOf({ code, message, next }: Problem, exit: "failed" | "refused" = "failed"): WtError {
  return new WtError(message, { code, next, exit });
}
