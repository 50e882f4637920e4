// Gives a task its worktree, its owner and its first job.

import type { Repo } from "../../git/repo.ts";
import { accessProblem, policyProblem } from "../../jobs/agents/admission.ts";
import { agentFor } from "../../jobs/agents/types.ts";
import { branchProblem, ownTask } from "../../jobs/locks/branch-locks.ts";
import { enqueue } from "../../jobs/queue/enqueue.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { errorOf, isActive } from "../../jobs/queue/job.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { planTask } from "../../model/goals.ts";
import { groupOf } from "../../model/groups.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { briefOf, editTask, retireTask } from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import type { OpenOptions } from "../../tasks/create/open.ts";
import { openTask } from "../../tasks/create/open.ts";
import type { Task } from "../../tasks/task.ts";
import { taskWithId } from "../../tasks/task.ts";

/**
 * Makes the task's worktree if it is only planned, and queues an implement job with its brief. Safe to repeat: while
 * an implement job of the owner's is active there, that job is returned.
 */
export async function runTask(
  repo: Repo,
  wanted: StoredTask,
  { owner, ...options }: OpenOptions & { owner: string },
): Promise<{ job: Job; task: Task; remarks: string[] }> {
  const prompt = briefOf(wanted);
  const { agent, id } = transaction(() => {
    const agent = agentFor(owner, repo.root);
    const problem =
      policyProblem(agent, "implement") ??
      accessProblem(agent, repo.root, "implement") ??
      branchProblem(wanted.id, agent);
    if (problem) throw errorOf(problem);
    if (!prompt.trim()) {
      throw failed(
        "no-brief",
        `"${wanted.name}" has no brief.`,
        `Say what to do: wt agent implement ${owner} --task ${wanted.name} "…"`,
      );
    }
    const isAbandoned =
      groupOf(wanted, "goal") && wanted.phase !== "planned" && !wanted.concluded && !taskWithId(repo, wanted.id);
    return { agent, id: isAbandoned ? startOver(wanted) : wanted.id };
  });
  const { task, remarks } = await openTask(repo, id, options);
  const job = transaction(() => {
    const active = jobsOfTask(task).find(
      (other) => isActive(other) && other.action === "implement" && other.agent === agent.name,
    );
    if (active) return active;
    const queued = enqueue({ repo: repo.root, agent: agent.name, action: "implement", task_id: id, prompt });
    if (isActive(queued)) ownTask(task, queued);
    return queued;
  });
  return { job, task, remarks };
}

/** A new task takes the place in its goal of one whose worktree was removed, which can still be restored. Returns its id. */
export function startOver(old: StoredTask): string {
  const { root, name, group, position, title, base } = old;
  const released = { group: null, position: null, title: null, owned_at: null };
  if (old.phase === "open") retireTask(old.id, "its worktree was removed without wt", released);
  else editTask(old.id, released);
  return planTask(root, name, { group, position, title, base, brief: briefOf(old) }).id;
}
