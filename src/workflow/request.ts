// Turns what a person asks of an agent into a job.

import type { Repo } from "../git/repo.ts";
import { findAgent } from "../jobs/agents/records.ts";
import { findType } from "../jobs/agents/types.ts";
import { enqueue } from "../jobs/queue/enqueue.ts";
import type { NewJob } from "../jobs/queue/insert.ts";
import type { Job } from "../jobs/queue/job.ts";
import type { RouteFlags } from "../jobs/queue/route.ts";
import { editTask, storedTask } from "../model/tasks.ts";
import { failed, usage } from "../platform/errors.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { transaction } from "../platform/store/store.ts";
import { findTask } from "../tasks/task.ts";
import { resolveTask } from "./goals/reference.ts";
import { pullNumberOf } from "./work.ts";

export type JobRequest = Omit<RouteFlags, "action"> &
  Pick<NewJob, "agent" | "action" | "prompt" | "model" | "timeout_ms">;

export async function jobFor(repo: Repo, { task, pr, headSha, ...request }: JobRequest): Promise<NewJob> {
  if (headSha !== undefined && !/^[0-9a-f]{7,64}$/i.test(headSha)) {
    throw usage("bad-value", `--head-sha takes a commit's id, not "${headSha}".`, "Give at least its first 7 digits.");
  }
  const namesake = !findAgent(request.agent) && !findType(request.agent) && findTask(repo, request.agent);
  if (namesake) {
    const next = `Talk to the task's own agent with: wt send ${shellQuote(namesake.name)} "<message>"`;
    throw failed("no-agent", `"${request.agent}" is a task, and no registered agent.`, next);
  }
  const job = { ...request, repo: repo.root, expected_head: headSha?.toLowerCase() };
  if (task !== undefined) {
    const stored = resolveTask(repo, task);
    return { ...job, task_id: stored.id, pull_request: pr ?? pullNumberOf(stored) };
  }
  if (pr === undefined) return job;
  if (job.expected_head) await requirePullHead(repo, pr, job.expected_head);
  const { context, ...place } = await (await import("./pull-target.ts")).pullTarget(repo, pr, job.action);
  // With no task the job runs in the main checkout, which is not at the pull request's head.
  const expected_head = place.task_id === null ? null : job.expected_head;
  return { ...job, ...place, expected_head, prompt: `${job.prompt}\n\n${context}` };
}

/** `base` is for a task that is still only planned. */
export function queueRequest(wanted: NewJob, { asType, base }: { asType: boolean; base?: string }): Job {
  return transaction(() => {
    const job = enqueue(wanted, { asType });
    const task = storedTask(job.task_id);
    if (task?.phase === "planned" && base !== undefined) editTask(task.id, { base });
    return job;
  });
}

async function requirePullHead(repo: Repo, number: number, expected: string): Promise<void> {
  const github = await (await import("../github/remote.ts")).requireGitHubRemote(repo);
  const { sha } = (await (await import("../github/pulls.ts")).readPull(github, number)).head;
  if (sha.startsWith(expected)) return;
  const message = `#${number} is at ${sha.slice(0, 7)}, not at ${expected.slice(0, 7)}.`;
  throw failed("head-moved", message, "Ask again for the commit that is there now.");
}
