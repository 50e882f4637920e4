// Runs a claimed job to its end. The claim is released in the transaction that records that end, so a crash leaves
// either a settled job or a claim for recovery.ts to find.

import { resolveCommit } from "../../git/git.ts";
import { asWtError, failed, systemCode, WtError } from "../../platform/errors.ts";
import type { ProcessTree } from "../../platform/process-tree.ts";
import { transaction } from "../../platform/store/store.ts";
import { type Task, taskEnvironment } from "../../tasks/task.ts";
import { findType } from "../agents/types.ts";
import { ownTask } from "../locks/branch-locks.ts";
import { recordTree, releaseClaim } from "../locks/claims.ts";
import { errorOf, type Job } from "../queue/job.ts";
import { recordEvent, requireJob, updateJob } from "../queue/records.ts";
import type { JobAnswer } from "../result/schema.ts";
import { jobSettings } from "../settings.ts";
import type { Claimed } from "./claim.ts";
import { commitWork, requireOwnBranch, workToCommit } from "./commit.ts";
import { converse, type Run } from "./conversation.ts";
import { explainDenial } from "./failures.ts";
import { finishJob, type RunOutcome } from "./finish.ts";
import { patiently } from "./patience.ts";
import { asTurnOfTask } from "./task-turn.ts";
import { prepareWorkplace } from "./workplace.ts";

/** When `signal` aborts, the agent is ended and the job goes back to the queue, unless it was cancelled. */
export async function executeJob(claimed: Claimed, signal: AbortSignal): Promise<Job> {
  let outcome: RunOutcome;
  try {
    const run = await patiently(signal, () => prepare(claimed, signal));
    outcome = await asTurnOfTask(run, (notice) => perform(run, notice));
  } catch (error) {
    outcome = signal.aborted ? "interrupted" : { error: asWtError(error) };
  }
  // This process lives, so nobody else would ever release the claim: a full disk or a busy store is waited out.
  for (;;) {
    try {
      return conclude(claimed.job, outcome);
    } catch (error) {
      if (signal.aborted) throw error;
      // Anything but the store's own trouble, such as broken settings, would only happen again.
      if (!systemCode(error)?.startsWith("SQLITE")) outcome = { error: asWtError(error) };
      await Bun.sleep(1000);
    }
  }
}

function conclude(claimed: Job, outcome: RunOutcome): Job {
  return transaction(() => {
    releaseClaim(claimed);
    const job = requireJob(claimed.id);
    return job.state === "running" ? finishJob(job, outcome) : job;
  });
}

async function prepare({ job, agent }: Claimed, signal: AbortSignal): Promise<Run> {
  const workplace = await prepareWorkplace(job);
  const { task } = workplace;
  // Across an interruption an implement job keeps its first head, so a commit made just before still counts as its own.
  const head = (job.action === "implement" && job.head) || workplace.head;
  if (head !== null) {
    whileRunning(job, () => {
      updateJob(job, { head });
      if (job.action !== "implement" || !task) return;
      requireOwnBranch(task);
      ownTask(task, job);
    });
  }
  const supervision = {
    signal,
    timeoutMs: job.timeout_ms ?? findType(agent.type)?.job_timeout ?? jobSettings().jobs.timeout,
    env: {
      ...(task ? taskEnvironment(task) : { WT_REPO: job.repo }),
      WT_JOB_ID: job.id,
      WT_JOB_ACTION: job.action,
      WT_JOB_AGENT: job.agent,
    },
    onStart: (tree: ProcessTree) => whileRunning(job, () => recordTree(job, tree)),
  };
  return { job: { ...job, head }, agent, workplace, supervision };
}

/** Cancelling ends the tree that is on record, so none may be started, and nothing changed, after it. */
function whileRunning(job: Job, work: () => void): void {
  transaction(() => {
    const { state, error } = requireJob(job.id);
    if (state !== "running")
      throw error ? errorOf(error) : failed("wrong-state", `${job.id} is ${state}.`, "Retry it.");
    work();
  });
}

async function perform(run: Run, notice: string | null): Promise<RunOutcome> {
  const { job, agent, workplace } = run;
  const { answer, denied } = await converse(run, notice);
  const task = job.action === "implement" ? workplace.task : null;
  const gaveUp = answer instanceof WtError || answer.decision === "blocked" || answer.decision === "failed";
  // The CLIs exit 0 after a denial, and the agent may well claim success.
  if (denied.length > 0 && (gaveUp || (task && !(await hasWorked(job, task))))) {
    const error = explainDenial(agent, denied, `wt job retry ${job.id}`);
    return answer instanceof WtError ? { error } : { error, answer };
  }
  if (answer instanceof WtError) return { error: answer };
  return task && !gaveUp ? commit(run, task, answer) : { answer, commit: null };
}

async function hasWorked(job: Job, task: Task): Promise<boolean> {
  return (await workToCommit(job, task)).length > 0 || (await resolveCommit(task.path, "HEAD")) !== job.head;
}

async function commit(run: Run, task: Task, answer: JobAnswer): Promise<RunOutcome> {
  try {
    await commitWork(run, task, answer);
  } catch (error) {
    if (run.supervision.signal?.aborted) throw error;
    return { error: asWtError(error), answer };
  }
  const head = await resolveCommit(task.path, "HEAD");
  await patiently(run.supervision.signal, () => {
    if (head === run.job.head) recordEvent(run.job, "no_changes", "there was nothing to commit");
    else recordEvent(run.job, "committed", `${head?.slice(0, 7)} on ${task.branch}`);
  });
  return { answer, commit: head === run.job.head ? null : head };
}
