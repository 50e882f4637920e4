// Gives a task its worktree, its owner and its first job.

import { coppiceDir, type Repo } from "../../git/repo.ts";
import { accessProblem, policyProblem } from "../../jobs/agents/admission.ts";
import { agentFor } from "../../jobs/agents/types.ts";
import { lockBranch } from "../../jobs/locks/branch-locks.ts";
import { enqueue } from "../../jobs/queue/enqueue.ts";
import { errorOf, isActive, type Job } from "../../jobs/queue/job.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { failed } from "../../platform/errors.ts";
import { acquireLock } from "../../platform/lock.ts";
import { transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import { createTask } from "../../tasks/create/create.ts";
import { nameFrom } from "../../tasks/name.ts";
import { recoverRepo } from "../../tasks/recovery.ts";
import { BRANCH_PREFIX, briefOf, findTask, requireFolder, requireTask, type Task } from "../../tasks/task.ts";
import type { AskTrust } from "../../tasks/trust.ts";
import { plannedBrief, setTaskState, trackedTask, trackTask, updateTracked } from "./tracked.ts";

type StartOptions = { base?: string; askTrust?: AskTrust };

/**
 * Makes the task's worktree if it is only planned, and queues an implement job with its brief. Safe to repeat: while
 * an implement job of the owner's is active there, or when `key` has been used, that job is returned.
 */
export async function runTask(
  repo: Repo,
  name: string,
  { owner, key, ...options }: StartOptions & { owner: string; key?: string },
): Promise<{ job: Job; task: Task; remarks: string[] }> {
  const agent = transaction(() => agentFor(owner, repo.root));
  const problem = policyProblem(agent, "implement") ?? accessProblem(agent, repo.root, "implement");
  if (problem) throw errorOf(problem);
  const tracked = trackedTask(repo.root, name);
  // A goal's task whose worktree was removed starts over.
  if (tracked?.goal && tracked.state !== "merged" && !findTask(repo, name)) setTaskState(repo.root, name, "planned");
  const { task, remarks } = await openTask(repo, name, options);
  const prompt = tracked?.goal ? plannedBrief(tracked) : briefOf(task);
  if (!prompt.trim()) {
    throw failed(
      "no-brief",
      `"${name}" has no brief.`,
      `Say what to do: wt agent implement ${owner} --task ${name} "…"`,
    );
  }
  const job = transaction(() => {
    const active = jobsOfTask(repo.root, name).find(
      (other) => isActive(other) && other.action === "implement" && other.agent === agent.name,
    );
    if (active) return active;
    const queued = enqueue({ repo: repo.root, agent: agent.name, action: "implement", task: name, prompt, key });
    if (isActive(queued)) beginImplementing(task, queued);
    return queued;
  });
  return { job, task, remarks };
}

/** The task's worktree, made now if the task is only planned. */
export async function openTask(
  repo: Repo,
  name: string,
  { base, askTrust }: StartOptions = {},
): Promise<{ task: Task; remarks: string[] }> {
  const tracked = trackedTask(repo.root, name);
  if (tracked?.state !== "planned") {
    if (tracked?.state === "merged" && !findTask(repo, name)) {
      throw failed("task-merged", `"${name}" has been merged.`, "Start a new task for further work.");
    }
    const task = requireTask(repo, name);
    requireFolder(task);
    return { task, remarks: [] };
  }
  using _lock = await acquireLock(coppiceDir(repo, "locks", `start-${name}`));
  // A start that was killed half way is finished or undone first.
  const remarks = await recoverRepo(repo);
  const existing = findTask(repo, name);
  if (existing) return { task: existing, remarks };
  const words = tracked.goal === null ? "" : nameFrom(tracked.title);
  const created = await createTask(repo, {
    name,
    branch: BRANCH_PREFIX + (words ? `${name}-${words}` : name),
    brief: plannedBrief(tracked),
    base: base ?? tracked.base ?? undefined,
    fetch: true,
    askTrust,
  });
  return { task: created.task, remarks: [...remarks, ...created.remarks] };
}

/** Takes the branch lock for the job's agent, and marks the task as being implemented. */
export function beginImplementing(task: Task, job: Job): void {
  const { repo, name, base } = task;
  transaction(() => {
    if (!trackedTask(repo.root, name)) {
      trackTask({ repo: repo.root, name, title: firstLine(briefOf(task)).slice(0, 200) || job.title }, "");
    }
    const owner = lockBranch(task, job);
    updateTracked(repo.root, name, { owner, base, pull_request: job.pull_request });
    setTaskState(repo.root, name, "implementing");
  });
}
