import { usage } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { accessProblem, policyProblem } from "../agents/admission.ts";
import { agentFor } from "../agents/types.ts";
import { branchProblem } from "../locks/branch-locks.ts";
import { addJob, type NewJob } from "./insert.ts";
import { errorOf, type Job } from "./job.ts";
import { jobWithKey } from "./records.ts";
import { settle } from "./settle.ts";

/**
 * Queues a job for a registered agent, or else for the agent type of that name. Throws when the agent may not take
 * it. An implement job for a read-only agent is recorded, and comes back `blocked`.
 */
export function enqueue(request: NewJob, { asType = false } = {}): Job {
  if (request.prompt.trim() === "") throw usage("no-prompt", "The message is empty.", "Say what the agent should do.");
  return transaction(() => {
    const earlier = request.key === undefined ? undefined : jobWithKey(request.key);
    if (earlier) return earlier;
    const agent = agentFor(request.agent, request.repo, asType);
    const readOnly = policyProblem(agent, request.action);
    const problem =
      accessProblem(agent, request.repo, readOnly ? null : request.action) ??
      (request.action === "implement" && request.task_id ? branchProblem(request.task_id, agent) : null);
    if (problem) throw errorOf(problem);
    const job = addJob({ ...request, agent: agent.name });
    return readOnly ? settle(job, "block", { error: readOnly }) : job;
  });
}
