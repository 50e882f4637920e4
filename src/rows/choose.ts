// Finds and opens rows in whichever terminal programs this machine has.

import { join } from "node:path";
import { explained, failed } from "../platform/errors.ts";
import { acquireLock } from "../platform/lock.ts";
import { stateDir } from "../platform/paths.ts";
import { findProgram } from "../platform/process.ts";
import { findCmux } from "./cmux/cli.ts";
import { cmuxRows } from "./cmux/rows.ts";
import type { Row, RowKey, Rows } from "./rows.ts";
import { rowSettings } from "./settings.ts";
import { tmuxRows } from "./tmux/rows.ts";

/** `trouble` says why cmux could not be used, when it could not. */
export type RowSearch = { row: Row | null; trouble: string | null };

export function rowsOf({ kind }: Pick<Row, "kind">): Rows {
  return kind === "cmux" ? cmuxRows : tmuxRows;
}

/** Where new rows go. */
export function preferredRows(): Rows {
  return usesCmux() ? cmuxRows : tmuxRows;
}

function usesCmux(): boolean {
  const { rows } = rowSettings();
  return mayHaveCmuxRows() && (rows === "cmux" || Boolean(process.env.CMUX_WORKSPACE_ID));
}

/** Looks in both programs: a row outlives the terminal that it was opened from. */
export async function searchRows(key: RowKey): Promise<RowSearch> {
  const session = findProgram("tmux") ? await tmuxRows.find(key) : null;
  if (session || !mayHaveCmuxRows()) return { row: session, trouble: null };
  try {
    return { row: await cmuxRows.find(key), trouble: null };
  } catch (error) {
    return { row: null, trouble: explained(error) };
  }
}

/** Finds the row, or has `open` make it. Where cmux cannot be used the work goes on in tmux, and a remark says why. */
export async function ensureRow(
  key: RowKey,
  open: (rows: Rows) => Promise<Row>,
): Promise<{ row: Row; existed: boolean; remarks: string[] }> {
  using _lock = await lockRow(key);
  const search = await searchRows(key);
  if (search.row) return { row: search.row, existed: true, remarks: [] };
  let trouble = usesCmux() ? search.trouble : null;
  try {
    if (usesCmux() && !trouble) return { row: await open(cmuxRows), existed: false, remarks: [] };
  } catch (error) {
    trouble = explained(error);
  }
  if (!findProgram("tmux")) {
    throw failed("no-rows", trouble ?? "tmux is not installed.", "Install tmux 3.2 or later.");
  }
  return { row: await open(tmuxRows), existed: false, remarks: trouble ? [`The row is in tmux: ${trouble}`] : [] };
}

/** Held from looking for a row until it is open, so that two callers make one. */
export function lockRow({ host, repo, name }: RowKey): Promise<Disposable> {
  return acquireLock(join(stateDir(), "locks", `row-${Bun.hash(`${host} ${repo?.slug} ${name}`).toString(36)}`));
}

/** On a VM the `cmux` command, if there is one, is not the app's. */
function mayHaveCmuxRows(): boolean {
  const { rows, host } = rowSettings();
  return rows !== "tmux" && !host && !process.env.CMUX_SSH_ATTEMPT_ID && findCmux() !== null;
}
