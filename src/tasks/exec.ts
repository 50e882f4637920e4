// A person's own command in a task. It holds no lease: a dev server must not keep the task's agent from starting.

import { runAttached } from "../platform/attached.ts";
import type { Environment } from "../platform/process.ts";
import { transaction } from "../platform/store/store.ts";
import { runSupervised } from "../platform/supervised.ts";
import { freePortBlock } from "./ports.ts";
import { refreshTask, requireFolder, type Task, taskEnvironment, updateTask } from "./task.ts";

export type Executed = { name: string; code: number; stdout: string; stderr: string };

/** The shell gives 127 for a program that is not there, and runs a script that has no #! line. */
const THROUGH_SHELL = ["/bin/sh", "-c", 'exec "$@"', "wt exec"];
const KEPT_BYTES = 1_048_576;

/** Returns its exit code. */
export function execOnTerminal(task: Task, argv: string[]): Promise<number> {
  return runAttached([...THROUGH_SHELL, ...argv], placeOf(task));
}

/** With no input. The end of each stream is kept. */
export async function execCaptured(task: Task, argv: string[], signal: AbortSignal): Promise<Executed> {
  const options = { ...placeOf(task), signal, keepBytes: KEPT_BYTES };
  const { code, stdout, stderr } = await runSupervised([...THROUGH_SHELL, ...argv], options);
  return { name: task.name, code, stdout, stderr };
}

function placeOf(task: Task): { cwd: string; env: Environment } {
  requireFolder(task);
  return { cwd: task.path, env: { ...taskEnvironment(withPorts(task)), PWD: task.path } };
}

/** A worktree that was made by hand has none until it needs them. */
function withPorts(task: Task): Task {
  if (task.port !== null) return task;
  return transaction(() => updateTask(task, { port: refreshTask(task).port ?? freePortBlock() }));
}
