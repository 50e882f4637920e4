// Runs jobs in the process that asked for them, with no daemon needed.

import { isSettled, lastWord } from "../jobs/delegation/rounds.ts";
import { cancelJob } from "../jobs/queue/control.ts";
import { descendsFrom, isActive, type Job } from "../jobs/queue/job.ts";
import { jobsOfTree, requireJob, updateJob } from "../jobs/queue/records.ts";
import { type Claimed, claimJob } from "../jobs/run/claim.ts";
import { recoverJobs } from "../jobs/run/recovery.ts";
import { failed } from "../platform/errors.ts";
import { transaction } from "../platform/store/store.ts";
import { attendRepo } from "./follow-up.ts";
import { schedule } from "./scheduler.ts";

type Foreground = { signal?: AbortSignal; log?: (message: string) => void };

const TREE_WORKERS = 4;

/** Claims the job in the transaction that queues it, so that a daemon, with its other environment, does not. */
export async function queueAndClaim(queue: () => Job): Promise<{ job: Job; claimed: Claimed | null }> {
  // A dead worker's locks would make its session look busy.
  await recoverJobs();
  return transaction(() => {
    const job = queue();
    return { job, claimed: claimJob(job.id) };
  });
}

/** Queues a job and runs it here. Returns its last word, or throws if `signal` has aborted. */
export async function runNow(
  queue: () => Job,
  signal: AbortSignal | undefined,
  onQueued: (job: Job) => void,
): Promise<Job> {
  const { job, claimed } = await queueAndClaim(queue);
  onQueued(job);
  await runTree(job, claimed, { signal });
  signal?.throwIfAborted();
  return lastWord(requireJob(job.id)).job;
}

/** Takes a queued job out of its wait for a rate limit. For one that has delegated, only what is left will run. */
export function claimNow(id: string): Promise<{ job: Job; claimed: Claimed | null }> {
  return queueAndClaim(() => {
    const job = requireJob(id);
    if (job.held) {
      const message = `${job.id} waits for ${job.delegation?.deps.join(", ")}.`;
      throw failed("held", message, `Run them all with: wt job run ${job.root_job_id}`);
    }
    if (job.state === "queued") return updateJob(job, { not_before: null });
    if (job.state === "succeeded" && !isSettled(job)) return job;
    const next = { running: "watch", succeeded: "show", failed: "retry", blocked: "retry", cancelled: "retry" }[
      job.state
    ];
    throw failed("wrong-state", `${job.id} is ${job.state}, not queued.`, `Use: wt job ${next} ${job.id}`);
  });
}

/**
 * Runs a job and all that it delegates, until what is left waits for a person or for a rate limit. When `signal`
 * aborts they are cancelled: back in the queue, a daemon would take up what the person has just stopped.
 */
export async function runTree(job: Job, claimed: Claimed | null, foreground: Foreground): Promise<void> {
  const { signal = new AbortController().signal, log = () => {} } = foreground;
  const ours = (): Job[] =>
    jobsOfTree(job.root_job_id).filter((member) => isActive(member) && descendsFrom(member, job));
  const stop = new AbortController();
  let cancelled: Promise<unknown> | undefined;
  const cancel = (): void => {
    cancelled = cancelAll(ours);
    stop.abort();
  };
  signal.addEventListener("abort", cancel);
  if (signal.aborted) cancel();
  const selection = { repo: null, root: job.root_job_id };
  const onChange = (running: number): boolean =>
    running === 0 && ours().every(({ held, not_before }) => held || not_before !== null);
  await schedule({ selection, workers: TREE_WORKERS, signal: stop.signal, log: () => {}, onChange }, claimed);
  await cancelled;
  // When a daemon is attending to the repo, it takes this job too.
  await attendRepo(job.repo, { signal, log, poll: false, failures: new Set() });
}

/** Cancelling one job can queue another, such as a continuation. Each is settled before its process is waited for. */
function cancelAll(active: () => Job[]): Promise<unknown> {
  const endings: Promise<Job>[] = [];
  const tried = new Set<string>();
  const next = (): Job | undefined => active().findLast(({ id }) => !tried.has(id));
  for (let job = next(); job; job = next()) {
    tried.add(job.id);
    endings.push(cancelJob(job.id));
  }
  return Promise.allSettled(endings);
}
