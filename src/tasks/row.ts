import { messageOf } from "../platform/errors.ts";
import { toolPath } from "../platform/paths.ts";
import { findUserProgram } from "../platform/process.ts";
import { chooseRows } from "../rows/choose.ts";
import type { Row, RowKey } from "../rows/rows.ts";
import { occupantsOf } from "./occupants.ts";
import { taskSettings } from "./settings.ts";
import { type Task, updateTask } from "./task.ts";

export function rowKey({ repo, name, path }: Task): RowKey {
  return { repoId: repo.id, name, path };
}

export async function findRow(task: Task): Promise<Row | null> {
  return (await chooseRows()?.find(rowKey(task))) ?? null;
}

/** Gives a task its row, with its agent running there. What stops that is a remark: the task is usable without. */
export async function openRow(task: Task): Promise<{ row: Row | null; remarks: string[] }> {
  const agent = task.agent ?? taskSettings(task.repo).agent;
  const byHand = agent === "none" ? `Work in ${task.path}` : `Start its agent with: wt run ${task.name}`;
  const rows = chooseRows();
  const installed = agent !== "none" && (await findUserProgram(agent)) !== null;
  const remarks =
    agent === "none" || installed ? [] : [`${agent} is not installed. Install it, then: wt run ${task.name}`];
  if (!rows) return { row: null, remarks: [...remarks, `tmux is not installed, so the task has no row. ${byHand}`] };

  const key = rowKey(task);
  const starts = installed && occupantsOf(task.path).length === 0;
  const command = starts ? [toolPath("wt"), "run", "--repo", task.repo.root, "--", task.name] : [];
  try {
    const existing = await rows.find(key);
    if (existing && starts) await rows.runIn(existing, key, command);
    updateTask(task, { hasRow: true });
    return { row: existing ?? (await rows.open(key, command)), remarks };
  } catch (error) {
    return { row: null, remarks: [...remarks, `Could not open its row: ${messageOf(error)} ${byHand}`] };
  }
}

export async function focusRow(row: Row): Promise<void> {
  await chooseRows()?.focus(row);
}

export async function closeRow(task: Task): Promise<void> {
  const row = task.hasRow ? await findRow(task) : null;
  if (row) await chooseRows()?.close(row);
}
