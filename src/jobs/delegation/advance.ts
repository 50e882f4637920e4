// Moves a round on after one of its jobs has changed. Always called inside that change's transaction.
import { fingerprint } from "../../platform/fingerprint.ts";
import { isActive, type Job } from "../queue/job.ts";
import { recordEvent, updateJob } from "../queue/records.ts";
import { requeueForRetry, transition } from "../queue/transitions.ts";
import { jobSettings } from "../settings.ts";
import { queueContinuation } from "./continuation.ts";
import { type Child, nextRoundStep } from "./decide.ts";
import { describeChildren } from "./report.ts";
import {
  delegationsOf,
  delegatorOf,
  isKilled,
  isOnMainLine,
  lastWord,
  type Round,
  roundOf,
  saveRound,
} from "./rounds.ts";

export const SKIPPED = "skipped";
/** However many a delegation asks for. */
const MOST_RETRIES = 10;

/** Advances the round that waits for this job, if one does. */
export function advanceTree(job: Job): void {
  const delegator = delegatorOf(job);
  if (delegator) advanceRound(delegator);
}

/** `excuse` is a person's word that the round should go on in spite of its failures. */
export function advanceRound(parent: Job, excuse: string | null = null): void {
  const round = roundOf(parent.id);
  const killed = isKilled(parent.root_job_id);
  if (!round || !(round.state === "open" || (round.state === "paused" && killed))) return;
  for (;;) {
    const children = delegationsOf(parent);
    const step = nextRoundStep(children.flatMap(standingOf), killed || excuse !== null);
    const child = "id" in step ? children.find(({ delegation_id }) => delegation_id === step.id) : undefined;
    if (child && step.kind === "release") updateJob(child, { held: false });
    else if (child && step.kind === "retry") requeueForRetry(lastWord(child).job, "as its delegation allows");
    else if (child && step.kind === "skip") skip(child, step.reason);
    else if (step.kind === "pause") pause(parent, round, step.reason);
    else if (step.kind === "block") blockRound(parent, round, step.reason);
    else if (step.kind === "continue") close(parent, round, children, killed, excuse);
    // A step on one child may call for another; any other is the last.
    if (!child) return;
  }
}

export function blockRound(parent: Job, round: Round, reason: string): void {
  saveRound({ ...round, state: "blocked", paused_until: null });
  const message = `Its delegations fell short: ${reason}.`;
  const error = { code: "delegation-failed", message, next: `Run those again with: wt job retry ${parent.id}` };
  const blocked = transition(parent, "block-parent", reason, { error });

  advanceTree(blocked);
}

function standingOf(child: Job): Child[] {
  const { delegation, delegation_id: id } = child;
  if (!delegation || id === null) return [];
  const { job, pending } = lastWord(child);
  const status = statusOf(child, job, pending);
  const approves = status === "succeeded" && job.result?.decision !== "changes_requested";
  // A person's cancelling stands, and a job that its own delegations blocked has nothing to run again.
  const retryable = job.state !== "cancelled" && roundOf(job.id) === null;
  return [
    {
      ...delegation,
      id,
      status,
      approves,
      mayRetry: retryable && job.attempt <= Math.min(delegation.retry, MOST_RETRIES),
    },
  ];
}

function statusOf(child: Job, last: Job, pending: boolean): Child["status"] {
  if (child.state === "queued") return child.held ? "held" : "queued";
  if (pending || isActive(last)) return "working";
  if (last.state === "succeeded") return "succeeded";
  return last.error?.code === SKIPPED ? "skipped" : "failed";
}

function skip(child: Job, reason: string): void {
  const error = {
    code: SKIPPED,
    message: `It was skipped: ${reason}.`,
    next: `See: wt job show ${child.parent_job_id}`,
  };
  transition(child, "cancel", error.message, { error, held: false });
}

function pause(parent: Job, round: Round, reason: string): void {
  const until = new Date(Date.now() + jobSettings().jobs.escalation_timeout).toISOString();
  saveRound({ ...round, state: "paused", paused_until: until });
  const message = `${reason}. Decide with: wt job resume ${parent.id} retry|continue|abort`;
  recordEvent(parent, "awaiting_human", message);
}

function close(parent: Job, round: Round, children: Job[], killed: boolean, excuse: string | null): void {
  const outcomes = children.map((child) => {
    const { agent, state, result, commit } = lastWord(child).job;
    return JSON.stringify([agent, state, result, commit]);
  });
  saveRound({ ...round, state: "closed", effect: fingerprint(outcomes.sort().join()), paused_until: null });
  if (killed && !isOnMainLine(parent)) {
    advanceTree(parent);
    return;
  }
  const results = describeChildren(children) || "All of them had been made before, so none was started.";
  const report = ["## What came of your delegations", results, round.warning, excuse];
  queueContinuation(parent, report, killed ? "the tree was killed" : null);
}
