// Runs jobs in the process that asked for them, with no daemon needed.
import { transaction } from "../../platform/store/store.ts";
import { attendRepo } from "../daemon/follow-up.ts";
import { schedule } from "../daemon/scheduler.ts";
import { isActive, type Job } from "../queue/job.ts";
import { jobsOfTree, requireJob } from "../queue/records.ts";
import { type Claimed, claimJob } from "./claim.ts";
import { executeJob } from "./execute.ts";
import { recoverJobs } from "./recovery.ts";

export type Foreground = { signal: AbortSignal; log: (message: string) => void };

const TREE_WORKERS = 4;

/** Claims the job in the transaction that queues it, so that a daemon, with its other environment, does not. */
export function queueAndClaim(queue: () => Job): { job: Job; claimed: Claimed | null } {
  return transaction(() => {
    const job = queue();
    return { job, claimed: claimJob(job.id) };
  });
}

/** Runs a job and all that it delegates, until what is left waits for a person or for a rate limit. */
export async function runTree(job: Job, claimed: Claimed | null, foreground: Foreground): Promise<void> {
  const isDone = (): boolean =>
    !jobsOfTree(job.root_job_id).some(
      (member) => isActive(member) && !member.held && member.not_before === null && member.kind !== "merge_back",
    );
  const onChange = (running: number): boolean => running === 0 && isDone();
  const selection = { repo: null, root: job.root_job_id };
  await schedule({ selection, workers: TREE_WORKERS, signal: foreground.signal, log: () => {}, onChange }, claimed);
  await followUp(job, foreground);
}

/** Runs this one job, waiting for its locks but not for a rate limit. Another process may get to it first. */
export async function runOne(job: Job, foreground: Foreground): Promise<void> {
  while (!foreground.signal.aborted && isActive(requireJob(job.id))) {
    await recoverJobs();
    const claimed = claimJob(job.id);
    if (claimed) {
      await executeJob(claimed, foreground.signal);
      break;
    }
    await Bun.sleep(50);
  }
  await followUp(job, foreground);
}

/** When a daemon is attending to the repo, it takes this job too. */
async function followUp(job: Job, foreground: Foreground): Promise<void> {
  await attendRepo(job.repo, { ...foreground, poll: false, failures: new Set() });
}
