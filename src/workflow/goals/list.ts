import { locate } from "../../git/repo.ts";
import { activeJobs } from "../../jobs/queue/records.ts";
import { listTasks } from "../../tasks/task.ts";
import { type TrackedTask, trackedTasks } from "./tracked.ts";

/** `path` and `branch` are null while it has no worktree. */
export type ListedTask = TrackedTask & { path: string | null; branch: string | null };

/** Leaves out a task that belongs to no goal and has neither a worktree nor a job to give it one. */
export function listTrackedTasks(root: string): ListedTask[] {
  const repo = locate(root)?.repo;
  const worktrees = new Map((repo ? listTasks(repo) : []).map((task) => [task.name, task]));
  const awaited = new Set(activeJobs().map((job) => job.repo === root && job.task));
  return trackedTasks(root).flatMap((task) => {
    const { path = null, branch = null } = worktrees.get(task.name) ?? {};
    if (path !== null || task.state === "merged" || awaited.has(task.name)) return { ...task, path, branch };
    if (task.goal === null) return [];
    const removed = `its worktree was removed; see wt restore ${task.name}, or start over with wt task run`;
    return { ...task, path, branch, note: task.state === "planned" ? task.note : removed };
  });
}
