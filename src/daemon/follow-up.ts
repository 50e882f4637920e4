// What the daemon does besides running jobs. For any one repo it runs one step at a time, across all processes.

import { coppiceDir } from "../git/repo.ts";
import { deleteAgent, findAgent } from "../jobs/agents/records.ts";
import type { Job } from "../jobs/queue/job.ts";
import { eventsOf, recordEvent, selectJobs } from "../jobs/queue/records.ts";
import { repoAt } from "../jobs/repos.ts";
import { messageOf } from "../platform/errors.ts";
import { tryLock } from "../platform/lock.ts";
import { store } from "../platform/store/store.ts";
import type { StepContext } from "../workflow/advance.ts";

const OWED = "INDEXED BY jobs_to_follow_up WHERE followed_up = 0";

/** The roots of the repos that have a settled job not yet followed up. */
export function reposOwedFollowUp(except: Set<number>): string[] {
  const rows = store().query<Pick<Job, "number" | "repo">, []>(`SELECT number, repo FROM jobs ${OWED}`).all();
  return [...new Set(rows.flatMap(({ number, repo }) => (except.has(number) ? [] : [repo])))];
}

type Attendance = Omit<StepContext, "repo"> & {
  /** Whether to run the poll steps too. */
  poll: boolean;
  /** Something has happened to a task on autopilot, so the loop takes a step without waiting for the poll. */
  woken?: boolean;
  /** The numbers of the jobs whose follow-up failed. They are passed over, and new failures are added. */
  failures: Set<number>;
};

/** Follows up the repo's settled jobs, oldest first. False when another process is attending to it. Never throws. */
export async function attendRepo(root: string, { poll, woken, failures, ...rest }: Attendance): Promise<boolean> {
  const owed = (): Job[] =>
    selectJobs(`${OWED} AND repo = ? ORDER BY number`, root).filter(({ number }) => !failures.has(number));
  const logFailure = (error: unknown): void => rest.log(`${root}: ${messageOf(error)}`);
  try {
    const context = { ...rest, repo: repoAt(root) };
    using lock = tryLock(coppiceDir(context.repo, "locks", "follow-up"));
    if (!lock) return false;
    for (const job of owed()) {
      if (!context.signal.aborted && !(await followUp(job, context))) failures.add(job.number);
    }
    if (poll && !context.signal.aborted)
      await (await import("./github/steps.ts")).pollGitHub(context).catch(logFailure);
    if ((poll || woken) && !context.signal.aborted)
      await (await import("../workflow/advance.ts")).advanceTasks(context).catch(logFailure);
  } catch (error) {
    logFailure(error);
    for (const { number } of owed()) failures.add(number);
  }
  return true;
}

/** After a throw or a crash every step runs again, so each must be safe to repeat. */
async function followUp(job: Job, context: StepContext): Promise<boolean> {
  try {
    await (await import("./github/steps.ts")).reportJob(job, context);
    // A reviewer that was made for one job has nothing more to do.
    if (job.kind === "request" && job.state === "succeeded" && findAgent(job.agent)?.kind === "ephemeral")
      deleteAgent(job.agent);
    if (job.task_id !== null) await (await import("../workflow/advance.ts")).advanceTasks(context, job.task_id);
  } catch (error) {
    context.log(`following up ${job.id} failed: ${messageOf(error)}`);
    if (eventsOf(job).at(-1)?.type !== "follow_up_failed") recordEvent(job, "follow_up_failed", messageOf(error));
    return false;
  }
  if (context.signal.aborted) return false;
  // A job that has ended anew meanwhile is owed another.
  const sql = "UPDATE jobs SET followed_up = 1 WHERE number = ? AND attempt = ? AND state = ?";
  store().query(sql).run(job.number, job.attempt, job.state);
  return true;
}
