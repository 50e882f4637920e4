// Takes a queued job for this process: its locks, its claim and its new state, all in one transaction.

import { existsSync } from "node:fs";
import { readChangesNow } from "../../git/changes.ts";
import { describeHolder, isCaller, obstacleToLease, occupantsOf } from "../../model/leases.ts";
import { storedTask } from "../../model/tasks.ts";
import { asWtError } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { isAgent } from "../../runtimes/runtime.ts";
import { classifyChanges } from "../../tasks/uncommitted.ts";
import { accessProblem, policyProblem } from "../agents/admission.ts";
import { type Agent, requireAgent } from "../agents/records.ts";
import { claimOn, isFree, leaseFor, takeClaim } from "../locks/claims.ts";
import { type Job, problemOf } from "../queue/job.ts";
import { requireJob } from "../queue/records.ts";
import { settle } from "../queue/settle.ts";
import { transition } from "../queue/transitions.ts";
import { jobSettings } from "../settings.ts";

export type Claimed = { job: Job; agent: Agent };

/** Null when the job must wait, was taken by another process, or has been blocked because its agent may not run it. */
export function claimJob(id: string): Claimed | null {
  return transaction(() => {
    const job = requireJob(id);
    if (job.state !== "queued" || job.held || claimOn(job)) return null;
    const agent = admittedAgent(job);
    if (!agent || whyJobWaits(job)) return null;

    const own = sessionLocks(agent);
    const worker = own.every(isFree) ? null : freeTemporaryWorker(job, agent);
    if (worker === undefined) return null;
    takeClaim(job, worker === null ? own : [agentLock(worker)]);
    const message = worker === null ? `by ${agent.name}` : `by ${worker}, since ${agent.name} is busy`;
    const started = { started_at: new Date().toISOString(), runtime: agent.runtime, temporary_worker: worker };
    return { agent, job: transition(job, "start", message, { ...started, not_before: null, error: null }) };
  });
}

/** The agent may have been changed since the job was queued, and a delegation's has not been checked before. */
function admittedAgent(job: Job): Agent | null {
  let agent: Agent;
  try {
    agent = requireAgent(job.agent);
  } catch (error) {
    settle(job, "block", { error: problemOf(asWtError(error)) });
    return null;
  }
  // An agent can always be told what came of its own job.
  const asked = job.kind === "request" || job.kind === "delegation" ? job.action : null;
  const error = policyProblem(agent, job.action) ?? accessProblem(agent, job.repo, asked);
  if (error) settle(job, "block", { error });
  return error ? null : agent;
}

/** What keeps a queued job from its task's lease, if anything does. */
export function whyJobWaits(job: Job): string | null {
  const task = storedTask(job.task_id);
  if (!task) return null;
  const holder = obstacleToLease(task, leaseFor(job));
  if (holder) return describeHolder(holder);
  const { path } = task;
  // An idle agent may have unfinished files, which the job would commit as its own.
  const [idler] =
    job.action === "implement"
      ? occupantsOf(task, (other) => isCaller(other, task) || other.key.startsWith("command:"))
      : [];
  if (!idler || path === null || !existsSync(path)) return null;
  const { work } = classifyChanges({ ...task, path }, readChangesNow(path));
  return work.length > 0 ? `${idler.session?.runtime ?? idler.label} is open there, with uncommitted changes` : null;
}

/** Two agents may share a session, and an agent has none until its first turn, so both are locked. */
function sessionLocks({ name, runtime, session }: Agent): string[] {
  if (!isAgent(runtime) || session === null) return [agentLock(name)];
  return [agentLock(name), `runtime:${runtime}:${session}`];
}

function agentLock(name: string): string {
  return `agent:${name}`;
}

/** A type's instances are bounded by `max_background` instead, and continuations need the session's own memory. */
function freeTemporaryWorker(job: Job, agent: Agent): string | undefined {
  if (!isAgent(agent.runtime) || agent.kind !== "registered") return undefined;
  if (job.kind !== "request" && job.kind !== "delegation") return undefined;
  const { same_session, eligible_actions, max_temp_sessions_per_agent } = jobSettings().parallel_sessions;
  if (same_session !== "fork_temp_session" || !eligible_actions.includes(job.action)) return undefined;
  for (let slot = 1; slot <= max_temp_sessions_per_agent; slot++) {
    if (isFree(agentLock(`${agent.name}/temp-${slot}`))) return `${agent.name}/temp-${slot}`;
  }
  return undefined;
}
