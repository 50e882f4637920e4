// A task's row. Whatever goes wrong with one is a remark: the task is usable without.

import { repoSlug } from "../git/repo.ts";
import { expectAgent, isAgentExpected, occupantsOf } from "../model/leases.ts";
import { editTask, recordAt } from "../model/tasks.ts";
import { messageOf } from "../platform/errors.ts";
import { toolPath } from "../platform/paths.ts";
import { shellLine } from "../platform/shell-quote.ts";
import { stateIsWritable } from "../platform/store/store.ts";
import { ensureRow, rowsOf, searchRows } from "../rows/choose.ts";
import { findRelay } from "../rows/cmux/index.ts";
import type { Row, RowKey } from "../rows/rows.ts";
import { mayRunUnderAgent } from "../runtimes/processes.ts";
import { findAgentProgram } from "../runtimes/runtimes.ts";
import { taskSettings } from "./settings.ts";
import { type Task, updateTask } from "./task.ts";

export type OpenedRow = { row: Row | null; remarks: string[] };

/** `isComing`: the row has been told to start the agent, or one is there already. */
type RowWithAgent = OpenedRow & { isComing: boolean };

/** Longer than cmux lets its hook run. */
const CLOSE_WAIT_MS = 22_000;

export function rowKey({ repo, name, path }: Task): RowKey {
  return { host: null, repo, name, path };
}

export async function findRow(task: Task): Promise<Row | null> {
  await followTask(task);
  return (await searchRows(rowKey(task))).row;
}

/** Carries the row over if the task has been renamed or moved since it was opened. */
async function followTask(task: Task): Promise<void> {
  const { rowFor, repo, name, path } = task;
  const now = { root: repo.root, name, path };
  if (!rowFor || Bun.deepEquals(rowFor, now) || !stateIsWritable()) return;
  const before = {
    host: null,
    repo: { root: rowFor.root, slug: repoSlug(rowFor.root) },
    name: rowFor.name,
    path: rowFor.path,
  };
  const isAnothers = (recordAt(rowFor.path)?.id ?? task.id) !== task.id;
  const { row, trouble } = isAnothers ? { row: null, trouble: null } : await searchRows(before);
  if (row) await rowsOf(row).rename(row, before, rowKey(task));
  if (!trouble) editTask(task.id, { rowFor: now });
}

/** Gives a task its row, with its agent running there. In a cmux row on a VM, the Mac is asked to show it too. */
export async function openRow(task: Task): Promise<RowWithAgent> {
  const opened = await openRowHere(task);
  const relay = opened.row && (await findRelay());
  if (!relay) return opened;
  const sent = await relay.send({ kind: "wt-attach", repo: task.repo.root, task: task.name });
  const byHand = shellLine(["wt", "-H", relay.host, "attach", task.name, "-r", task.repo.root]);
  const outcome = sent ? "cmux cannot confirm that it shows the row. If not" : "cmux could not be asked. For the row";
  return { ...opened, remarks: [...opened.remarks, `${outcome}, run on your Mac: ${byHand}`] };
}

/** As `openRow`, on this machine alone. */
export async function openRowHere(task: Task): Promise<RowWithAgent> {
  const agent = task.agent ?? taskSettings(task.repo).agent;
  const byHand = agent === "none" ? `Work in ${task.path}` : `Start its agent with: wt run ${task.name}`;
  const installed = agent !== "none" && (await findAgentProgram(agent)) !== null;
  const remarks =
    agent === "none" || installed ? [] : [`${agent} is not installed. Install it, then: wt run ${task.name}`];
  const key = rowKey(task);
  const starts = installed && occupantsOf(task).length === 0;
  const command = starts ? [toolPath("wt"), "run", "--repo", task.repo.root, "--", task.name] : [];
  let row: Row | null = null;
  try {
    await followTask(task);
    updateTask(task, { hasRow: true, rowFor: { root: task.repo.root, name: task.name, path: task.path } });
    const found = await ensureRow(key, (rows) => {
      if (starts) expectAgent(task);
      return rows.open(key, command);
    });
    row = found.row;
    remarks.push(...found.remarks);
    if (found.existed && starts && !(await agentArrives(task))) {
      expectAgent(task);
      await rowsOf(row).runIn(row, key, command);
    }
  } catch (error) {
    remarks.push(`${row ? "" : "The task has no row: "}${messageOf(error)} ${byHand}`);
    return { row, remarks, isComing: false };
  }
  return { row, remarks, isComing: installed };
}

/** Waits to see, if a row was told to start the agent a moment ago: `wt attach` after `wt new` must not start a second. */
async function agentArrives(task: Task): Promise<boolean> {
  while (isAgentExpected(task)) await Bun.sleep(50);
  return occupantsOf(task).length > 0;
}

/** In a cmux row on a VM nothing happens: switching tmux would put this task in another task's row. */
export async function focusRow(row: Row): Promise<void> {
  if (!(await findRelay())) await rowsOf(row).focus(row);
}

/** An agent that only cmux knows of, because it was started there by hand. The caller's own row is not asked. */
export async function agentsInRow(task: Task): Promise<string[]> {
  const row = task.hasRow ? await findRow(task) : null;
  if (!row || !rowsOf(row).runsAgent || (await rowsOf(row).holdsCaller(row))) return [];
  return (await rowsOf(row).runsAgent?.(row)) ? [`an agent in its ${row.kind} row`] : [];
}

/** For a task that has been removed. Returns why the row stays, if it does. */
export async function closeRow(task: Task): Promise<string[]> {
  if (!task.hasRow) return [];
  const { row, trouble } = await searchRows(rowKey(task));
  if (!row) return trouble ? [`If it has a cmux row, that is still open: ${trouble}`] : [];
  const rows = rowsOf(row);
  try {
    if (await rows.holdsCaller(row)) {
      const hasAgent = mayRunUnderAgent() || (await rows.runsAgent?.(row));
      if (hasAgent) return ["Its row stays open, since an agent is running in it."];
      // The Mac ends this session, and with it this process, once it has closed its own row.
      const relay = await findRelay();
      if (await relay?.send({ kind: "wt-close", repo: task.repo.root, task: task.name }))
        await Bun.sleep(CLOSE_WAIT_MS);
    }
    await rows.close(row);
    return [];
  } catch (error) {
    return [`Its row is still open: ${messageOf(error)}`];
  }
}
