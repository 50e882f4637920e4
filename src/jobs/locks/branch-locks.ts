// A branch lock says whose a task's branch is. It outlasts jobs, until the task is merged or the lock released.

import { recordsOf } from "../../model/tasks.ts";
import { failed, refused } from "../../platform/errors.ts";
import { store, transaction } from "../../platform/store/store.ts";
import type { Task } from "../../tasks/task.ts";
import { type Agent, findAgent } from "../agents/records.ts";
import { errorOf, type Job, type Problem } from "../queue/job.ts";
import { jobsOfTask, requireJob } from "../queue/records.ts";

export type BranchLock = { repo: string; branch: string; task: string; owner: string; acquired_at: string };

export function branchLocks(): BranchLock[] {
  return store().query<BranchLock, []>("SELECT * FROM branch_locks ORDER BY repo, branch").all();
}

/** The task that it was taken for has been removed. Such a lock holds nobody back. */
export function isStale({ repo, task, acquired_at }: BranchLock): boolean {
  const record = recordsOf(repo).find(({ name }) => name === task);
  return !record || (record.createdAt ?? "") > acquired_at;
}

/** Why this agent may not implement in the task, if someone else holds its branch. */
export function branchProblem(root: string, task: string, agent: Pick<Agent, "name" | "type">): Problem | null {
  const lock = store()
    .query<BranchLock, [string, string]>("SELECT * FROM branch_locks WHERE repo = ? AND task = ?")
    .get(root, task);
  if (!lock || lock.owner === ownerName(agent) || isStale(lock)) return null;
  return {
    code: "branch-locked",
    message: `${lock.owner} holds the lock on ${lock.branch}.`,
    next: `Give the job to ${lock.owner}, or release it: wt lock release ${lock.branch} --owner ${lock.owner}`,
  };
}

/** Takes the lock for an implement job and returns its owner. A delegated job acts for the agent at its tree's root. */
export function lockBranch(task: Task, job: Job): string {
  const { agent: name } = requireJob(job.root_job_id);
  const agent = findAgent(name) ?? { name, type: null };
  const problem = branchProblem(task.repo.root, task.name, agent);
  if (problem) throw errorOf(problem, "refused");
  if (task.branch === null) {
    throw refused("no-branch", `"${task.name}" is on no branch.`, `Give it one: git -C ${task.path} switch -c <name>`);
  }
  store().run("INSERT OR REPLACE INTO branch_locks (repo, branch, task, owner, acquired_at) VALUES (?, ?, ?, ?, ?)", [
    task.repo.root,
    task.branch,
    task.name,
    ownerName(agent),
    new Date().toISOString(),
  ]);
  return ownerName(agent);
}

/** By its branch or its task. */
export function requireBranchLock(root: string, name: string): BranchLock {
  const lock = branchLocks().find(({ repo, branch, task }) => repo === root && (branch === name || task === name));
  if (lock) return lock;
  throw failed("no-lock", `Nobody holds a lock on ${name}.`, "See the locks with: wt lock list");
}

/** Refuses while a job is running on the branch. `owner`, when given, must be the holder. */
export function releaseBranchLock(root: string, name: string, owner: string | undefined): BranchLock {
  return transaction(() => {
    const lock = requireBranchLock(root, name);
    if (owner !== undefined && owner.toLowerCase() !== lock.owner) {
      const message = `${lock.owner} holds the lock on ${lock.branch}, not ${owner}.`;
      throw refused("not-owner", message, `Pass --owner ${lock.owner} to release it.`);
    }
    const running = jobsOfTask(root, lock.task).find((job) => job.state === "running" && job.action === "implement");
    if (running) {
      const next = `Let it finish, or: wt job cancel ${running.id}`;
      throw refused("in-use", `${running.id} is working on ${lock.branch}.`, next);
    }
    unlockTask(root, lock.task);
    return lock;
  });
}

export function unlockTask(root: string, task: string): void {
  store().run("DELETE FROM branch_locks WHERE repo = ? AND task = ?", [root, task]);
}

/** The instances of a type come and go, so they hold a branch in the type's name. */
function ownerName({ name, type }: Pick<Agent, "name" | "type">): string {
  return type ?? name;
}
