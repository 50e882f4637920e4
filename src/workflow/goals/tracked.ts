// How far jobs have brought a task. A goal's task is tracked from its import, any other from its first implement job.
import type { SQLQueryBindings } from "bun:sqlite";
import { unlockTask } from "../../jobs/locks/branch-locks.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import { nameFrom } from "../../tasks/name.ts";

export const TASK_STATES = [
  "planned",
  "implementing",
  "pr_open",
  "reviewing",
  "changes_requested",
  "ready_to_merge",
  "merged",
  "blocked",
  "awaiting_human",
] as const;
export type TaskState = (typeof TASK_STATES)[number];

export type TrackedTask = {
  /** The repo's root. */
  repo: string;
  /** The task's name, which its worktree has or will have. */
  name: string;
  /** These three are null for a task that no goal file planned. */
  goal: string | null;
  goal_title: string | null;
  number: number | null;
  title: string;
  state: TaskState;
  /** Why it is in that state, when that needs saying. */
  note: string | null;
  /** The agent that implements it. */
  owner: string | null;
  base: string | null;
  pull_request: number | null;
};

const COLUMNS = "repo, name, goal, goal_title, number, title, state, note, owner, base, pull_request";

/** Goal by goal, in the order of their numbers. */
export function trackedTasks(root: string): TrackedTask[] {
  return select("WHERE repo = ? ORDER BY goal IS NULL, goal, number, name", root);
}

export function trackedTask(root: string, name: string): TrackedTask | undefined {
  return select("WHERE repo = ? AND name = ?", root, name)[0];
}

/** The first task of a goal that has not been started. */
export function nextPlannedTask(root: string, goal: string): TrackedTask | undefined {
  return select("WHERE repo = ? AND goal = ? AND state = 'planned' ORDER BY number LIMIT 1", root, goal)[0];
}

export function plannedBrief({ repo, name }: TrackedTask): string {
  const query = store().query<{ brief: string }, [string, string]>(
    "SELECT brief FROM tracked_tasks WHERE repo = ? AND name = ?",
  );
  return query.get(repo, name)?.brief ?? "";
}

/** Starts tracking a task as `planned`. For one that is tracked already, only its titles and brief change. */
export function trackTask(
  task: Pick<TrackedTask, "repo" | "name" | "title"> & Partial<Pick<TrackedTask, "goal" | "goal_title" | "number">>,
  brief: string,
): void {
  const { repo, name, title, goal = null, goal_title = null, number = null } = task;
  store().run(
    `INSERT INTO tracked_tasks (repo, name, goal, goal_title, number, title, state, brief)
     VALUES (?, ?, ?, ?, ?, ?, 'planned', ?)
     ON CONFLICT (repo, name) DO UPDATE SET title = excluded.title, goal_title = excluded.goal_title, brief = excluded.brief`,
    [repo, name, goal, goal_title, number, title, brief],
  );
}

/** Plans a task for a job that named none, and returns its name. The job's number keeps that apart from others. */
export function planTaskFor(root: string, prompt: string, jobNumber: number): string {
  const name = `${nameFrom(prompt) || "job"}-${jobNumber}`;
  trackTask({ repo: root, name, title: firstLine(prompt).slice(0, 200) }, prompt);
  return name;
}

/** Does nothing to a task that is not tracked. `merged` also releases its branch lock. */
export function setTaskState(root: string, name: string, state: TaskState, note: string | null = null): void {
  transaction(() => {
    store().run("UPDATE tracked_tasks SET state = ?, note = ? WHERE repo = ? AND name = ?", [state, note, root, name]);
    if (state === "merged") unlockTask(root, name);
  });
}

/** Sets the fields that are given. */
export function updateTracked(
  root: string,
  name: string,
  { owner, base, pull_request }: Partial<Pick<TrackedTask, "owner" | "base" | "pull_request">>,
): void {
  store().run(
    `UPDATE tracked_tasks SET owner = coalesce(?, owner), base = coalesce(?, base), pull_request = coalesce(?, pull_request)
     WHERE repo = ? AND name = ?`,
    [owner ?? null, base ?? null, pull_request ?? null, root, name],
  );
}

/** Does nothing to a task that has been started. */
export function setPlannedBase(root: string, name: string, base: string): void {
  store().run("UPDATE tracked_tasks SET base = ? WHERE repo = ? AND name = ? AND state = 'planned'", [
    base,
    root,
    name,
  ]);
}

export function untrackTask(root: string, name: string): void {
  store().run("DELETE FROM tracked_tasks WHERE repo = ? AND name = ?", [root, name]);
}

function select(clause: string, ...values: SQLQueryBindings[]): TrackedTask[] {
  return store()
    .query<TrackedTask, SQLQueryBindings[]>(`SELECT ${COLUMNS} FROM tracked_tasks ${clause}`)
    .all(...values);
}
