// Turns what a person typed into a task, planned or started.

import type { Repo } from "../../git/repo.ts";
import { titledTasks } from "../../model/goals.ts";
import { groupsOf } from "../../model/groups.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { normalizeName } from "../../tasks/name.ts";
import { findTask, listTasks } from "../../tasks/task.ts";

/** Task 7 of any goal is `task-007`. */
export function goalTaskId(number: number): string {
  return `task-${String(number).padStart(3, "0")}`;
}

/** A task's own name wins, though it be merged; then comes a goal task's number, in `goal` or the only goal that has it. */
export function resolveTask(repo: Repo, typed: string, goal?: string): StoredTask {
  const wanted = normalizeName(typed);
  const worktree = goal === undefined ? findTask(repo, typed) : undefined;
  if (worktree) return worktree;
  const goals = new Map<string | null, string>(groupsOf(repo.root, "goal").map(({ id, name }) => [id, name]));
  const titled = titledTasks(repo.root).filter(({ group }) => goal === undefined || goals.get(group) === goal);
  const namesakes = titled.filter(({ name }) => name === wanted);
  const named = namesakes.find(({ phase }) => phase !== "removed") ?? namesakes.at(-1);
  if (named) return named;
  const numbered = titled.filter(({ position }) => position !== null && goalTaskId(position) === wanted);
  if (numbered.length > 1) {
    const names = numbered.map(({ group }) => goals.get(group)).join(", ");
    throw failed("ambiguous-task", `Several goals have a ${wanted}: ${names}.`, "Use its name from: wt task list");
  }
  if (numbered[0]) return numbered[0];
  const names = [...titled, ...listTasks(repo)].map(({ name }) => name);
  const place = goal === undefined ? repo.slug : `The goal ${goal}`;
  throw failed("no-task", `${place} has no task "${typed}".`, didYouMean(typed, names, "See: wt task list"));
}
