// A goal is a group of tasks in order. They are ordinary tasks, planned until they get a worktree.

import { store } from "../platform/store/store.ts";
import { appendEvent } from "./events.ts";
import { newId } from "./ids.ts";
import type { StoredTask, TaskEdit } from "./tasks.ts";
import { blankTask, insertTask, selectTasks } from "./tasks.ts";

export type StoredGoal = { id: string; name: string; title: string; parallel: number };

export function goalsOf(root: string): StoredGoal[] {
  return store()
    .query<StoredGoal, [string]>(
      "SELECT id, name, title, parallel FROM groups WHERE repo = ? AND kind = 'goal' ORDER BY name",
    )
    .all(root);
}

/** Returns its id. Only the title of an existing goal changes. */
export function saveGoal(root: string, name: string, title: string): string {
  const sql = `INSERT INTO groups (id, repo, kind, name, title) VALUES (?, ?, 'goal', ?, ?)
    ON CONFLICT (repo, kind, name) DO UPDATE SET title = excluded.title RETURNING id`;
  return store().query<{ id: string }, string[]>(sql).all(newId(), root, name, title)[0]?.id ?? "";
}

export function setParallel(id: string, parallel: number): void {
  store().run("UPDATE groups SET parallel = ? WHERE id = ?", [parallel, id]);
}

/** Those that a goal planned or a job implements: goal by goal, in the order of their numbers, and then the rest. */
export function titledTasks(root: string): StoredTask[] {
  const order = `"group" IS NULL, (SELECT name FROM groups WHERE id = "group"), position, name, rowid`;
  return selectTasks(`WHERE repo = ? AND title IS NOT NULL ORDER BY ${order}`, root);
}

/** Call it in a transaction. */
export function planTask(root: string, name: string, plan: TaskEdit): StoredTask {
  const task = insertTask({ ...blankTask(root, name), ...plan });
  appendEvent({ repo: root, task: task.id, type: "planned", message: plan.title ?? "" });
  return task;
}
