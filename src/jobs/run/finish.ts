// Turns the outcome of a run into the job's next state.
import { formatDuration } from "../../platform/duration.ts";
import type { WtError } from "../../platform/errors.ts";
import { describeOutcome } from "../delegation/report.ts";
import { addJob } from "../queue/insert.ts";
import { type Job, type JobResult, problemOf } from "../queue/job.ts";
import { eventsOf } from "../queue/records.ts";
import { settle } from "../queue/settle.ts";
import { TRANSITIONS, transition } from "../queue/transitions.ts";
import type { JobAnswer } from "../result/schema.ts";
import { jobSettings } from "../settings.ts";

export type RunOutcome =
  "interrupted" | { answer: JobAnswer; commit: string | null } | { error: WtError; answer?: JobAnswer };

/** Each wait is twice the last, so by default a job outlasts a limit of eight hours. */
const MOST_DEFERRALS = 9;

/** Call it in a transaction, for a running job. */
export function finishJob(job: Job, outcome: RunOutcome): Job {
  if (outcome === "interrupted") return transition(job, "requeue", "its worker was stopped");
  const result = outcome.answer ? resultOf(outcome.answer) : null;
  if ("error" in outcome) {
    const { code, exit } = outcome.error.details;
    const deferred = code === "rate-limit" ? defer(job, outcome.error) : null;
    return deferred ?? settle(job, exit === "refused" ? "block" : "fail", { result, error: problemOf(outcome.error) });
  }
  const { decision, delegations } = outcome.answer;
  if (decision === "blocked" || decision === "failed") {
    return settle(job, decision === "blocked" ? "block" : "fail", { result });
  }
  const settled = settle(job, "succeed", { result, commit: outcome.commit }, delegations);
  if (settled.temporary_worker !== null) mergeBack(settled);
  return settled;
}

function resultOf({ delegations, ...answer }: JobAnswer): JobResult {
  return {
    ...answer,
    delegations: delegations.map(({ id, agent, action, prompt }) => ({ id, agent, action, prompt })),
  };
}

function defer(job: Job, error: WtError): Job | null {
  const types = eventsOf(job).map(({ type }) => type);
  const sinceRetry = types.slice(types.lastIndexOf(TRANSITIONS.retry.event) + 1);
  const deferrals = sinceRetry.filter((type) => type === TRANSITIONS.defer.event).length;
  if (deferrals >= MOST_DEFERRALS) return null;
  const delay = jobSettings().jobs.rate_limit_delay * 2 ** deferrals;
  const next = `The daemon tries it again in ${formatDuration(delay)}. To try now: wt job run ${job.id}`;
  return transition(job, "defer", error.message, {
    not_before: new Date(Date.now() + delay).toISOString(),
    error: { ...problemOf(error), next },
  });
}

/** The agent's own session never saw this job, so it is told. */
function mergeBack(job: Job): void {
  if (jobSettings().parallel_sessions.merge_back === "off") return;
  const prompt = [
    `Note what your temporary worker did in ${job.id}`,
    `While you were busy, a copy of you took the request "${job.title}". Nothing is asked of you now but to remember it.`,
    describeOutcome(job.id, job),
  ].join("\n\n");
  const lineage = { parent_job_id: job.id, root_job_id: job.root_job_id, delegation_depth: job.delegation_depth };
  addJob({ repo: job.repo, agent: job.agent, action: "ask", prompt }, { kind: "merge_back", ...lineage });
}
