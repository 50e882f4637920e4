// The row on this machine that shows a session on a host. Closing it leaves the session running.
import { messageOf } from "../platform/errors.ts";
import { ensureRow, rowsOf, searchRows } from "../rows/choose.ts";
import type { OpenedRow } from "../tasks/row.ts";
import { attachmentTo, hostRowKey, type RowTarget } from "./target.ts";

export async function openHostRow(host: string, target: RowTarget): Promise<OpenedRow> {
  const key = hostRowKey(host, target);
  try {
    const { row, remarks } = await ensureRow(key, (rows) => rows.openOnHost(key, attachmentTo(host, target)));
    return { row, remarks };
  } catch (error) {
    return { row: null, remarks: [`It has no row here: ${messageOf(error)}`] };
  }
}

/** Returns why the row stays, if it does. */
export async function closeHostRow(host: string, target: RowTarget): Promise<string[]> {
  const { row } = await searchRows(hostRowKey(host, target));
  try {
    if (row) await rowsOf(row).close(row);
    return [];
  } catch (error) {
    return [`Its row here is still open: ${messageOf(error)}`];
  }
}

/**
 * For a session that nothing is attached to. A tmux row connects again by itself. A cmux row may have come back
 * from a disconnect as a bare shell, and is closed to make way for a new one, unless something is running in it.
 */
export async function closeStrandedRow(host: string, target: RowTarget): Promise<string[]> {
  const { row } = await searchRows(hostRowKey(host, target));
  try {
    if (row) await rowsOf(row).closeStranded?.(row);
    return [];
  } catch (error) {
    return [`Its row is not showing the session. ${messageOf(error)} Replace the row with --reattach.`];
  }
}
