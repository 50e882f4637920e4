// A task is a linked worktree, which git knows, joined to its record. Finding one starts no child.

import { locate, type Repo } from "../git/repo.ts";
import { setRecords, setVariables } from "../model/sets.ts";
import type { StoredTask, TaskEdit } from "../model/tasks.ts";
import { editTask, openRecords, storedTask, storedTaskNamed } from "../model/tasks.ts";
import { failed } from "../platform/errors.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { didYouMean } from "../platform/suggest.ts";
import { normalizeName } from "./name.ts";
import { joinRecords, stampWorktree } from "./reconcile.ts";
import { movedError } from "./whereabouts.ts";

export type Task = StoredTask & {
  path: string;
  repo: Repo;
  gitDir: string;
  /** What is checked out now, which may not be `branch`; null when HEAD is detached. */
  checkoutBranch: string | null;
  /** The folder was deleted by hand, or what stands there is not this task. */
  missing: boolean;
};

/** Sorted by name. A worktree that `wt` did not make is a task too, with defaults for what is unknown. */
export function listTasks(repo: Repo): Task[] {
  return joinRecords(repo)
    .map(({ record, worktree: { path, gitDir, branch, missing } }) => ({
      ...record,
      repo,
      path,
      gitDir,
      checkoutBranch: branch,
      missing,
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function findTask(repo: Repo, name: string): Task | undefined {
  const tasks = listTasks(repo);
  return tasks.find((task) => task.name === name) ?? tasks.find((task) => task.name === normalizeName(name));
}

/** As `findTask`, for a task that may be planned or removed. */
export function findRecord({ root }: Repo, name: string): StoredTask | undefined {
  return storedTaskNamed(root, name) ?? storedTaskNamed(root, normalizeName(name));
}

export function taskWithId(repo: Repo, id: string | null): Task | undefined {
  return id === null ? undefined : listTasks(repo).find((task) => task.id === id);
}

/** As `taskWithId`, in whichever repository its record names. */
export function taskAnywhere(id: string): Task | undefined {
  const repo = locate(storedTask(id)?.root ?? "/")?.repo;
  return repo && taskWithId(repo, id);
}

/** The same task as it is now. Another may have taken its name or its folder meanwhile. */
export function refreshTask({ repo, id, name }: Pick<Task, "repo" | "id" | "name">): Task {
  const task = taskWithId(repo, id);
  if (task) return task;
  throw failed("no-task", `The task "${name}" has been removed.`, "See what is kept with: wt restore");
}

/** A reader holds no lease, so the task may be removed under it. That is then the cause of whatever fails. */
export function whileThere<Result>(task: Task, reading: Promise<Result>): Promise<Result> {
  return reading.catch((error) => {
    refreshTask(task);
    throw error;
  });
}

export function requireTask(repo: Repo, name: string): Task {
  const task = findTask(repo, name);
  if (task) return task;
  const record = findRecord(repo, name);
  const moved = record && movedError(record);
  if (moved) throw moved;
  const names = listTasks(repo).map((other) => other.name);
  throw failed(
    "no-task",
    `${repo.slug} has no task "${name}".`,
    didYouMean(name, names, "See its tasks with: wt list"),
  );
}

/** The task whose worktree holds this folder. */
export function taskAround(folder: string): Task | undefined {
  const repo = locate(folder)?.repo;
  const tasks = repo ? listTasks(repo) : [];
  // Listing may have joined the folder to its repo again.
  const worktree = locate(folder)?.worktree;
  return tasks.find(({ path, missing }) => path === worktree && !missing);
}

/** Also throws for a copy of a task that is another machine's. */
export function requireFolder(task: Task): void {
  const moved = movedError(task);
  if (moved) throw moved;
  if (!task.missing) return;
  throw failed(
    "missing",
    `The folder of "${task.name}" is gone.`,
    `Make it again from its branch: wt attach ${task.name}`,
  );
}

/** From then on a worktree that was made by hand keeps the branch that it has now. */
export function updateTask(task: Task, edit: Omit<TaskEdit, "path">): Task {
  const { branch, ownsBranch, followsHead } = task;
  const stored = editTask(task.id, { ...(followsHead && { branch, ownsBranch, followsHead: false }), ...edit });
  if (edit.base !== undefined) stampWorktree(task.gitDir, stored);
  return { ...task, ...stored, path: task.path };
}

/** What a task's set-up script, agent and checks are told. */
export function taskEnvironment(
  task: Pick<Task, "repo" | "name" | "port" | "group">,
): Record<string, string | undefined> {
  const set = setVariables(setRecords(task), ({ path }) => path);
  return { WT_NAME: task.name, WT_REPO: task.repo.root, WT_PORT: task.port?.toString(), ...set };
}

/** Records whose worktree was removed behind `wt`'s back. They only hold a block of ports. */
export function staleRecords(repo: Repo): StoredTask[] {
  const live = new Set(listTasks(repo).map(({ id }) => id));
  return openRecords(repo.root).filter(({ id }) => !live.has(id));
}

/** For a task whose rules are lost. */
export function restatingAdvice({ name, base }: Task): string {
  const flags = `--base ${base === null ? "<branch>" : shellQuote(base)} --allow <path> --verify <command>`;
  return `State them again, leaving out what it never had: wt set ${shellQuote(name)} ${flags}`;
}
