// `wt job list`, `show`, `watch`, `retry`, `resume` and `cancel`, from the page.

import { daemonStatus } from "../../daemon/state.ts";
import type { Repo } from "../../git/repo.ts";
import { resumeJob } from "../../jobs/delegation/resume.ts";
import { roundOf } from "../../jobs/delegation/rounds.ts";
import { isCutOff } from "../../jobs/locks/claims.ts";
import { cancelJob, retryJob } from "../../jobs/queue/control.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { jobsOfTask, jobsOfTree, listJobs, promptOf, requireJob } from "../../jobs/queue/records.ts";
import { TRANSITIONS } from "../../jobs/queue/transitions.ts";
import { readProgress } from "../../jobs/run/output.ts";
import { storedTask } from "../../model/tasks.ts";
import type { Task } from "../../tasks/task.ts";
import type { Input, JobReport, JobView, Output } from "../protocol.ts";

/** Whole trees, the newest first, since a delegated job means little without the one that asked for it. */
export function jobsIn(repo: Repo, task: Task | undefined, most: number): Output<"jobs"> {
  const own = task ? jobsOfTask(task).reverse() : listJobs({ repo: repo.root }, most);
  const roots = new Set(own.map(({ root_job_id }) => root_job_id));
  return {
    jobs: [...roots].flatMap((root) => jobsOfTree(root).map(viewOf)),
    daemon: daemonStatus().running,
    hasMore: !task && listJobs({ repo: repo.root }, most + 1).length > own.length,
  };
}

export function reportOn(id: string): JobReport {
  const job = requireJob(id);
  const { result, error } = job;
  const findings = result?.findings.map((found) => (typeof found === "string" ? found : JSON.stringify(found))) ?? [];
  return {
    prompt: promptOf(job),
    result: result && { decision: result.decision, summary: result.summary, notes: [...findings, ...result.needs] },
    error,
  };
}

export function jobOutputOf(id: string, offset: number): Promise<Output<"output">> {
  return readProgress(requireJob(id), offset);
}

export function retry(id: string): JobView {
  return viewOf(retryJob(id));
}

export function resume({ job, choice }: Input<"resume">): JobView {
  return viewOf(resumeJob(job, choice));
}

export async function cancel(id: string): Promise<JobView> {
  return viewOf(await cancelJob(id));
}

function viewOf(job: Job): JobView {
  const { id, kind, state, agent, action, title, task, attempt } = job;
  const hasPlace = ["planned", "open"].includes(storedTask(job.task_id)?.phase ?? "open");
  const allows = (name: "retry" | "cancel"): boolean => TRANSITIONS[name].from.some((from) => from === state);
  return {
    state: isCutOff(job) ? "cut-off" : state,
    ...{ id, kind, agent, action, title, task, attempt },
    parent: job.parent_job_id,
    at: job.finished_at ?? job.started_at ?? job.created_at,
    can_retry: allows("retry") && hasPlace,
    can_cancel: allows("cancel"),
    paused: roundOf(id)?.state === "paused",
  };
}
