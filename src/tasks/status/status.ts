import type { Change } from "../../git/changes.ts";
import { type Refs, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { parentName } from "../stacks/shape.ts";
import { listTasks, type Task } from "../task.ts";
import { readUncommitted } from "../uncommitted.ts";
import { type Merged, readStanding, type Standing } from "./standing.ts";

/** All that git says about a task now. `changes` is its uncommitted work; null when its folder cannot be read. */
export type TaskState = {
  task: Task;
  standing: Standing;
  /** The name of the task that it is based on. */
  parent: string | null;
  changes: Change[] | null;
  notes: Change[];
};

/** A task as `--json` prints it. These fields are a promise. */
export type TaskSummary = {
  id: string;
  name: string;
  repo: string;
  path: string;
  branch: string | null;
  checkout_branch: string | null;
  base: string | null;
  parent: string | null;
  ahead: number | null;
  behind: number | null;
  dirty: number | null;
  last_commit_at: string | null;
  merged: Merged;
  why: string | null;
  missing: boolean;
  agent: string | null;
  port: number | null;
};

/** Offline, and takes no lock. One `git status` a task, side by side; comparisons are cached by commit. */
export function readStates(repo: Repo, tasks: Task[] = listTasks(repo)): Promise<TaskState[]> {
  if (tasks.length === 0) return Promise.resolve([]);
  const refs = readRefs(repo);
  return mapParallel(tasks, (task) => readStateWith(task, refs));
}

/** For one of many tasks: they share `refs`, and a folder that cannot be read does not stop the rest. */
export async function readStateWith(task: Task, refs: Refs | Promise<Refs>): Promise<TaskState> {
  return gatherState(task, refs, () => readUncommitted(task).catch(() => null));
}

export async function readState(task: Task): Promise<TaskState> {
  return gatherState(task, readRefs(task.repo), () => readUncommitted(task));
}

async function gatherState(
  task: Task,
  refs: Refs | Promise<Refs>,
  readFiles: () => Promise<Awaited<ReturnType<typeof readUncommitted>> | null>,
): Promise<TaskState> {
  const [found, standing] = await Promise.all([
    task.missing ? null : readFiles(),
    Promise.resolve(refs).then((known) => readStanding(task, known)),
  ]);
  return {
    task,
    standing,
    parent: parentName(task, await refs),
    changes: found?.work ?? null,
    notes: found?.notes ?? [],
  };
}

export function summarizeTask({ task, standing, parent, changes }: TaskState): TaskSummary {
  return {
    id: task.id,
    name: task.name,
    repo: task.repo.root,
    path: task.path,
    branch: task.branch,
    checkout_branch: task.checkoutBranch,
    base: standing.base?.name ?? task.base,
    parent,
    ahead: standing.ahead,
    behind: standing.behind,
    dirty: changes?.length ?? null,
    last_commit_at: standing.tip?.committedAt ?? null,
    merged: standing.merged,
    why: standing.why,
    missing: task.missing,
    agent: task.agent,
    port: task.port,
  };
}
