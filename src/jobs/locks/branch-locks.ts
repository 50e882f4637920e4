// A task's owner is the one agent that may implement in it, until it is merged or released. `wt lock` shows that as a
// lock on its branch.

import type { StoredTask } from "../../model/tasks.ts";
import { briefOf, editTask, selectTasks, storedTask } from "../../model/tasks.ts";
import { failed, refused } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import type { Task } from "../../tasks/task.ts";
import { updateTask } from "../../tasks/task.ts";
import type { Agent } from "../agents/records.ts";
import { findAgent } from "../agents/records.ts";
import type { Job, Problem } from "../queue/job.ts";
import { errorOf } from "../queue/job.ts";
import { jobsOfTask, requireJob } from "../queue/records.ts";

export type BranchLock = { repo: string; branch: string; task: string; owner: string; acquired_at: string };

/** One whose task has been removed holds nobody back. */
export function ownedTasks(): StoredTask[] {
  return selectTasks("WHERE owned_at IS NOT NULL ORDER BY repo, details ->> 'branch'");
}

export function branchLockOf({ root, branch, name, owner, owned_at }: StoredTask): BranchLock {
  return { repo: root, branch: branch ?? "", task: name, owner: owner ?? "", acquired_at: owned_at ?? "" };
}

/** Why this agent may not implement in the task, if someone else holds its branch. */
export function branchProblem(id: string, agent: Pick<Agent, "name" | "type">): Problem | null {
  const task = storedTask(id);
  if (!task?.owned_at || task.phase === "removed" || task.owner === ownerName(agent)) return null;
  const { owner, branch } = branchLockOf(task);
  return {
    code: "branch-locked",
    message: `${owner} holds the lock on ${branch}.`,
    next: `Give the job to ${owner}, or release it: ${shellLine(["wt", "lock", "release", branch, "--owner", owner])}`,
  };
}

/** Makes an implement job's agent the task's owner. A delegated job acts for the agent at its tree's root. */
export function ownTask(task: Task, job: Job): void {
  const { agent: name } = requireJob(job.root_job_id);
  const agent = findAgent(name) ?? { name, type: null };
  const problem = branchProblem(task.id, agent);
  if (problem) throw errorOf(problem, "refused");
  if (task.branch === null) {
    throw refused("no-branch", `"${task.name}" is on no branch.`, `Give it one: git -C ${task.path} switch -c <name>`);
  }
  const title = task.title ?? (firstLine(briefOf(task)).slice(0, 200) || job.title);
  updateTask(task, { title, owner: ownerName(agent), owned_at: new Date().toISOString(), concluded: false });
}

/** By its branch or its name, a live one first. */
export function requireOwnedTask(root: string, name: string): StoredTask {
  const named = ownedTasks().filter((task) => task.root === root && (task.branch === name || task.name === name));
  const task = named.find(({ phase }) => phase === "open") ?? named[0];
  if (task) return task;
  throw failed("no-lock", `Nobody holds a lock on ${name}.`, "See the locks with: wt lock list");
}

/** Refuses while a job is running on the branch. `owner`, when given, must be the holder. */
export function releaseBranchLock(root: string, name: string, owner: string | undefined): BranchLock {
  return transaction(() => {
    const task = requireOwnedTask(root, name);
    const lock = branchLockOf(task);
    if (owner !== undefined && owner.toLowerCase() !== lock.owner) {
      const message = `${lock.owner} holds the lock on ${lock.branch}, not ${owner}.`;
      throw refused("not-owner", message, `Pass --owner ${lock.owner} to release it.`);
    }
    const running = jobsOfTask(task).find((job) => job.state === "running" && job.action === "implement");
    if (running) {
      const next = `Let it finish, or: wt job cancel ${running.id}`;
      throw refused("in-use", `${running.id} is working on ${lock.branch}.`, next);
    }
    editTask(task.id, { owned_at: null });
    return lock;
  });
}

/** The instances of a type come and go, so they hold a branch in the type's name. */
function ownerName({ name, type }: Pick<Agent, "name" | "type">): string {
  return type ?? name;
}
