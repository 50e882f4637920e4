// Brings tracked tasks into line with the record of landings, whoever made them.

import { resolveCommit } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import { lastLanding } from "../landing/landed.ts";
import { messageOf } from "../platform/errors.ts";
import { findTask } from "../tasks/task.ts";
import { runTask } from "./goals/start.ts";
import { nextPlannedTask, setTaskState, type TrackedTask, trackedTasks } from "./goals/tracked.ts";
import { workOn } from "./work.ts";

/** Marks each task that has landed as merged, which frees its branch. Returns what it did, as remarks. */
export async function markMerged(repo: Repo, { startNext }: { startNext: boolean }): Promise<string[]> {
  const remarks: string[] = [];
  for (const tracked of trackedTasks(repo.root).filter(isUnderWay)) {
    const note = await landedAs(repo, tracked.name);
    if (!note) continue;
    // The next task starts first, so that a crash in between cannot end the goal.
    const started = startNext ? await startSuccessor(repo, tracked) : [];
    setTaskState(repo.root, tracked.name, "merged", note);
    remarks.push(`${tracked.name}: merged ${note}`, ...started);
  }
  return remarks;
}

export function isUnderWay({ state }: TrackedTask): boolean {
  return state !== "planned" && state !== "merged";
}

/** Null also for a task that was kept, and has been given more work since. */
async function landedAs(repo: Repo, name: string): Promise<string | null> {
  if (!lastLanding(repo, name)) return null;
  const task = findTask(repo, name);
  const landed = lastLanding(repo, name, task?.createdAt);
  if (!landed) return null;
  if (task && workOn(task).activeJobs.length > 0) return null;
  if (task && (await resolveCommit(repo.root, `refs/heads/${task.branch}`)) !== landed.head) return null;
  return `into ${landed.base} as ${landed.commit.slice(0, 7)}${task ? "; its worktree was kept" : ""}`;
}

/** A later task may build on any earlier one, so it waits for all that are under way. */
async function startSuccessor(repo: Repo, { name, goal, owner, base }: TrackedTask): Promise<string[]> {
  const next = goal === null ? undefined : nextPlannedTask(repo.root, goal);
  const others = trackedTasks(repo.root).filter((other) => other.goal === goal && other.name !== name);
  if (!next || !owner || others.some((other) => isUnderWay(other) && findTask(repo, other.name))) return [];
  try {
    const { job, remarks } = await runTask(repo, next.name, { owner, base: base ?? undefined });
    return [`${next.name}: started as ${job.id}`, ...remarks];
  } catch (error) {
    const note = `could not start: ${messageOf(error)}`;
    setTaskState(repo.root, next.name, "planned", note);
    return [`${next.name}: ${note}`];
  }
}
