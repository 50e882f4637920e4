// Turns what a person typed into the name of a task, planned or started.

import type { Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { normalizeName } from "../../tasks/name.ts";
import { findTask, listTasks } from "../../tasks/task.ts";
import { trackedTasks } from "./tracked.ts";

/** Task 7 of any goal is `task-007`. */
export function goalTaskId(number: number): string {
  return `task-${String(number).padStart(3, "0")}`;
}

/** A task's name wins; then comes a goal task's id, in `goal` or in the only goal that has it unmerged. */
export function resolveTaskName(repo: Repo, typed: string, goal?: string): string {
  const wanted = normalizeName(typed);
  const tracked = trackedTasks(repo.root).filter((task) => goal === undefined || task.goal === goal);
  const named = tracked.find(({ name }) => name === wanted);
  if (named && named.state !== "merged") return named.name;
  const worktree = goal === undefined ? findTask(repo, typed) : undefined;
  if (worktree) return worktree.name;

  const numbered = tracked.filter(({ number }) => number !== null && goalTaskId(number) === wanted);
  const open = numbered.filter(({ state }) => state !== "merged");
  if (open.length > 1) {
    const goals = open.map((task) => task.goal).join(", ");
    throw failed("ambiguous-task", `Several goals have a ${wanted}: ${goals}.`, "Use its name from: wt task list");
  }
  const found = open[0] ?? named ?? numbered[0];
  if (found) return found.name;
  const names = [...tracked, ...listTasks(repo)].map(({ name }) => name);
  const place = goal === undefined ? repo.slug : `The goal ${goal}`;
  throw failed("no-task", `${place} has no task "${typed}".`, didYouMean(typed, names, "See: wt task list"));
}
