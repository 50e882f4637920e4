// A goal is a group of tasks in order. They are ordinary tasks, planned until they get a worktree.

import { appendEvent } from "./events.ts";
import type { StoredTask, TaskEdit } from "./tasks.ts";
import { blankTask, insertTask, selectTasks } from "./tasks.ts";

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
