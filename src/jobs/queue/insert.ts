import { planTask } from "../../model/goals.ts";
import { storedTaskNamed } from "../../model/tasks.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import { nameFrom } from "../../tasks/name.ts";
import type { Job } from "./job.ts";
import { insertJob, nextJobNumber, recordEvent } from "./records.ts";

type Optional = "task_id" | "pull_request" | "issue" | "comment" | "expected_head" | "model" | "timeout_ms";

export type NewJob = Pick<Job, "repo" | "agent" | "action"> &
  Partial<Pick<Job, Optional>> & {
    prompt: string;
    /** Makes queueing safe to repeat: a second job with this key is not made, and the first is returned. */
    key?: string;
  };

/** Where a job that came of another stands in its tree. */
type Lineage = Pick<Job, "kind"> &
  Partial<Pick<Job, "id" | "parent_job_id" | "root_job_id" | "delegation_id" | "delegation_depth">> &
  Partial<Pick<Job, "delegation" | "held">>;

/** Adds a queued job, unchecked. An implement job that names no task gets a planned one of its own. */
export function addJob(request: NewJob, lineage: Lineage = { kind: "request" }): Job {
  checkSize(Buffer.byteLength(request.prompt), LIMITS.text, "The prompt");
  return transaction(() => {
    const number = nextJobNumber();
    const id = lineage.id ?? `job-${number}`;
    const { repo, action, prompt } = request;
    const job = insertJob({
      root_job_id: id,
      delegation_depth: 0,
      title: firstLine(prompt).slice(0, 200),
      ...request,
      ...lineage,
      id,
      number,
      key: request.key ?? null,
      state: "queued",
      task_id: request.task_id ?? (action === "implement" ? planTaskFor(repo, prompt, number) : null),
      created_at: new Date().toISOString(),
    });
    recordEvent(job, "queued", `${action} for ${job.agent}`);
    return job;
  });
}

/** Returns its id. The job's number keeps its name apart from others. */
function planTaskFor(root: string, prompt: string, jobNumber: number): string {
  const wanted = `${nameFrom(prompt) || "job"}-${jobNumber}`;
  let name = wanted;
  for (let count = 2; storedTaskNamed(root, name); count++) name = `${wanted}-${count}`;
  return planTask(root, name, { title: firstLine(prompt).slice(0, 200), brief: prompt }).id;
}
