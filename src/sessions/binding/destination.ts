// Finds or makes the task that EnterWorktree names.
import { isAbsolute } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { failed, usage } from "../../platform/errors.ts";
import { expandTilde, realPath } from "../../platform/paths.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { createTask } from "../../tasks/create/create.ts";
import { recreateFolder } from "../../tasks/create/recreate.ts";
import { checkedName } from "../../tasks/name.ts";
import { findTask, listTasks, requireFolder, type Task } from "../../tasks/task.ts";
import { type Confirm, requireIgnored } from "./ignore-rule.ts";

/** With neither, a task is made under a new name. */
export type WantedTask = { name?: string; path?: string };
export type Reached = { task: Task; state: "created" | "reused"; remarks: string[] };

/** The task that is there already; undefined when one must be made. Changes nothing. */
export function findDestination(repo: Repo, { name, path }: WantedTask): Task | undefined {
  if (name !== undefined && path !== undefined) {
    throw usage("conflict", "Both a name and a path choose the worktree.", "Give one of them.");
  }
  if (path !== undefined) return taskAtPath(repo, expandTilde(path));
  return name === undefined ? undefined : (findTask(repo, name) ?? findTask(repo, checkedName(name)));
}

/** A new task starts at the HEAD of the project root, and opens no row: its agent is the caller. */
export async function reachDestination(
  repo: Repo,
  destination: WantedTask,
  agent: AgentName,
  confirm: Confirm,
): Promise<Reached> {
  const existing = findDestination(repo, destination);
  if (existing?.missing) return { ...(await recreateFolder(existing)), state: "reused" };
  if (existing) return { task: existing, state: "reused", remarks: [] };
  await requireIgnored(repo, confirm);
  return {
    ...(await createTask(repo, { name: destination.name, base: "HEAD", agent, fetch: false })),
    state: "created",
  };
}

function taskAtPath(repo: Repo, path: string): Task {
  if (!isAbsolute(path)) throw usage("relative-path", `The path "${path}" is relative.`, "Give an absolute path.");
  const task = listTasks(repo).find((candidate) => candidate.path === realPath(path));
  if (!task) {
    throw failed(
      "not-a-worktree",
      `${path} is not a linked worktree of ${repo.root}.`,
      "See them with: wt list --json",
    );
  }
  requireFolder(task);
  return task;
}
