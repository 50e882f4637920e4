import { addJob } from "../queue/insert.ts";
import type { Job } from "../queue/job.ts";
import { continuationId, originOf } from "./rounds.ts";

/** Queues the one job that goes back to an agent that delegated. With `stop`, its own delegations will be ignored. */
export function queueContinuation(parent: Job, report: (string | null)[], stop: string | null): Job {
  const { repo, agent, action, task_id, pull_request, issue, comment, model, timeout_ms, root_job_id } = parent;
  const origin = originOf(parent);
  const prompt = [
    `${stop ? "Close" : "Continue"} ${origin.id}`,
    `The request began: ${origin.title}`,
    ...report,
    stop
      ? `Nothing more can be delegated: ${stop}. Give your final result from what you have.`
      : "Give your final result, or delegate again if more is needed.",
  ];
  return addJob(
    {
      ...{ repo, agent, action, task_id, pull_request, issue, comment, model, timeout_ms },
      prompt: prompt.filter(Boolean).join("\n\n"),
    },
    {
      kind: stop ? "closing" : "continuation",
      id: continuationId(parent),
      parent_job_id: parent.id,
      root_job_id,
      delegation_depth: parent.delegation_depth + 1,
    },
  );
}
