// A task is a linked worktree, which git knows, joined to its record. Finding one starts no child.
import { basename } from "node:path";
import { linkedWorktrees, locate, type Repo, type Worktree } from "../git/repo.ts";
import {
  briefAt,
  NO_DETAILS,
  recordAt,
  recordsOf,
  saveRecord,
  type TaskDetails,
  type TaskRecord,
} from "../model/tasks.ts";
import { failed } from "../platform/errors.ts";
import { transaction } from "../platform/store/store.ts";
import { didYouMean } from "../platform/suggest.ts";
import { normalizeName } from "./name.ts";

export const BRANCH_PREFIX = "wt/";

export type Task = TaskRecord & {
  repo: Repo;
  gitDir: string;
  /** What is checked out now, which may not be `branch`; null when HEAD is detached. */
  checkoutBranch: string | null;
  /** The folder was deleted by hand. */
  missing: boolean;
};

/** Sorted by name. A worktree that `wt` did not make is a task too, with defaults for what is unknown. */
export function listTasks(repo: Repo): Task[] {
  const records = new Map(recordsOf(repo.root).map((record) => [record.path, record]));
  const worktrees = linkedWorktrees(repo);
  const names = new Set(worktrees.map(({ path }) => records.get(path)?.name));
  return worktrees
    .map((worktree) => {
      const record = records.get(worktree.path) ?? defaultRecord(worktree, names);
      names.add(record.name);
      return { ...record, repo, gitDir: worktree.gitDir, checkoutBranch: worktree.branch, missing: worktree.missing };
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function findTask(repo: Repo, name: string): Task | undefined {
  const tasks = listTasks(repo);
  return tasks.find((task) => task.name === name) ?? tasks.find((task) => task.name === normalizeName(name));
}

export function requireTask(repo: Repo, name: string): Task {
  const task = findTask(repo, name);
  if (task) return task;
  const names = listTasks(repo).map((other) => other.name);
  throw failed(
    "no-task",
    `${repo.slug} has no task "${name}".`,
    didYouMean(name, names, "See its tasks with: wt list"),
  );
}

/** The task whose worktree holds this folder. */
export function taskAround(folder: string): Task | undefined {
  const location = locate(folder);
  return location ? listTasks(location.repo).find((task) => task.path === location.worktree) : undefined;
}

export function requireFolder(task: Task): void {
  if (!task.missing) return;
  throw failed(
    "missing",
    `The folder of "${task.name}" is gone.`,
    `Make it again from its branch: wt attach ${task.name}`,
  );
}

export function briefOf(task: Task): string {
  return briefAt(task.path);
}

/** Changes some details, giving the task a record if it had none. */
export function updateTask(task: Task, { brief, ...changes }: Partial<TaskDetails> & { brief?: string }): Task {
  return transaction(() => {
    const updated = { ...task, ...recordAt(task.path), ...changes };
    saveRecord(task.repo.root, updated, brief ?? briefOf(task));
    return updated;
  });
}

/** What a task's set-up script, agent and checks are told. */
export function taskEnvironment(task: Task): Record<string, string | undefined> {
  return { WT_NAME: task.name, WT_REPO: task.repo.root, WT_PORT: task.port?.toString() };
}

/** Records whose worktree was removed behind `wt`'s back. They only hold a block of ports. */
export function staleRecords(repo: Repo): TaskRecord[] {
  const paths = new Set(linkedWorktrees(repo).map(({ path }) => path));
  return recordsOf(repo.root).filter(({ path }) => !paths.has(path));
}

function defaultRecord({ path, branch }: Worktree, taken: Set<string | undefined>): TaskRecord {
  let name = basename(path);
  for (let count = 2; taken.has(name); count++) name = `${basename(path)}-${count}`;
  return { ...NO_DETAILS, name, path, port: null, branch, ownsBranch: branch === BRANCH_PREFIX + name };
}
