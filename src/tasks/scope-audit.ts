// What a task has changed, and which of that is outside its scope.

import { git, splitNul } from "../git/git.ts";
import type { Scope } from "../model/tasks.ts";
import { scopeCheck, type Violation } from "./scope.ts";
import { forkPoint } from "./status/history.ts";
import type { TaskState } from "./status/status.ts";
import { pathsOf } from "./uncommitted.ts";

/** Sorted paths. A rename counts under both names. */
export type TaskChanges = {
  /** Changed by the task's commits since its merge base. */
  committed: string[];

  uncommitted: string[];
  /** Untracked notes. */
  localOnly: string[];
};

export async function readTaskChanges(state: TaskState): Promise<TaskChanges> {
  const { task, standing } = state;
  const from = standing.ahead === 0 ? null : await forkPoint(state);
  const flags = ["--name-only", "--no-renames", "--ignore-submodules=none", "-z"];
  const diff = from && standing.tip && (await git(task.repo.root, ["diff", ...flags, from, standing.tip.commit, "--"]));
  return {
    committed: splitNul(diff ?? "").sort(),
    uncommitted: pathsOf(state.changes ?? []),
    localOnly: pathsOf(state.notes),
  };
}

export function violationsIn(scope: Scope | null, { committed, uncommitted }: TaskChanges): Violation[] {
  const check = scopeCheck(scope);
  return [...new Set([...committed, ...uncommitted])].sort().flatMap((path) => check(path) ?? []);
}

/** What the task has changed outside its scope since its merge base, uncommitted files included. */
export async function readViolations(state: TaskState): Promise<Violation[]> {
  return state.task.scope ? violationsIn(state.task.scope, await readTaskChanges(state)) : [];
}
