// What a person can do to a job that exists.
import { failed } from "../../platform/errors.ts";
import { endProcessTree } from "../../platform/process-tree.ts";
import { transaction } from "../../platform/store/store.ts";
import { advanceRound } from "../delegation/advance.ts";
import { reopenAbove, retryRound } from "../delegation/resume.ts";
import { isKilled, isOnMainLine, roundOf, roundsOfTree } from "../delegation/rounds.ts";
import { claimOn } from "../locks/claims.ts";
import { recoverJobs } from "../run/recovery.ts";
import type { Job } from "./job.ts";
import { jobsOfTree, recordEvent, requireJob } from "./records.ts";
import { settle } from "./settle.ts";
import { requeueForRetry } from "./transitions.ts";

/**
 * Queues a failed, blocked or cancelled job again. One that was cancelled while running starts only once its worker
 * has let go. For a job that its delegations blocked, those are retried instead.
 */
export function retryJob(id: string): Job {
  return transaction(() => {
    const job = requireJob(id);
    if (roundOf(job.id)?.state === "blocked") retryRound(job);
    else requeueForRetry(job, "on request");
    reopenAbove(job);
    return requireJob(job.id);
  });
}

/** Ends the agent's whole process tree itself, so it works whether or not the job's worker is still there. */
export async function cancelJob(id: string): Promise<Job> {
  const { job, claim } = transaction(() => {
    const found = requireJob(id);
    const error = {
      code: "cancelled",
      message: "It was cancelled.",
      next: `To run it after all: wt job retry ${found.id}`,
    };
    return { job: settle(found, "cancel", { error }), claim: claimOn(found) };
  });
  if (claim?.tree) await endProcessTree(claim.tree);
  if (claim) await recoverJobs();
  return job;
}

/**
 * Stops a delegation tree from growing: its queued jobs are cancelled, its running ones finish, and the agent at its
 * root gets one closing job. Returns the tree.
 */
export function killTree(id: string): Job[] {
  return transaction(() => {
    const root = requireJob(id);
    if (root.root_job_id !== root.id) {
      throw failed("not-root", `${root.id} is not the root of its tree.`, `Run: wt job kill ${root.root_job_id}`);
    }
    if (!isKilled(root.id)) recordEvent(root, "killed", "its tree may not grow any more");
    const error = { code: "killed", message: "Its tree was killed.", next: "Queue a new job." };
    for (const { id: member } of jobsOfTree(root.id)) {
      // Cancelling one job can settle others, so each is read afresh.
      const job = requireJob(member);
      const answersRoot = job.id !== root.id && isOnMainLine(job);
      if (job.state === "queued" && !answersRoot) settle(job, "cancel", { error });
    }
    for (const round of roundsOfTree(root.id)) advanceRound(requireJob(round.parent));
    return jobsOfTree(root.id);
  });
}
