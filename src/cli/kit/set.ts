// How a command answers for a set: as it would for the named member, with every member's answer under `set`.

import { isInSet, memberLabel } from "../../model/sets.ts";
import type { StoredTask } from "../../model/tasks.ts";

export type Answered<Value> = { task: StoredTask; value: Value };

/** For a task that is in no set, its answer as it is. With none named, the first member stands for the set. */
export function withSet<Value extends object>(named: { root: string } | null, all: Answered<Value>[]): Value {
  const own = all.find(({ task }) => task.root === named?.root) ?? all[0];
  if (!own) throw new Error("No member was answered for.");
  if (!isInSet(own.task)) return own.value;
  return { ...own.value, set: all.map(({ task, value }) => ({ repo: task.root, ...value })) };
}

/** Says which member a line is about. */
export function labelled(task: StoredTask, text: string): string {
  return isInSet(task) ? `${memberLabel(task)}: ${text}` : text;
}
