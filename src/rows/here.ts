// The terminal that this process runs in. Hooks ask at every event, so a label is loaded without the rest of its adapter.
import type { Row, RowLabel, ShowLabel } from "./rows.ts";

export type Terminal = { kind: Row["kind"]; id: string };

const LABELS: Record<Row["kind"], () => Promise<ShowLabel>> = {
  tmux: async () => (await import("./tmux/label.ts")).showTmuxLabel,
  cmux: async () => (await import("./cmux/label.ts")).showCmuxLabel,
};

/** The innermost, since tmux may run inside cmux. */
export function terminalHere(): Terminal | null {
  const { TMUX_PANE: pane, CMUX_WORKSPACE_ID: workspace } = process.env;
  if (pane) return { kind: "tmux", id: pane };
  return workspace ? { kind: "cmux", id: workspace } : null;
}

/** Whether this process is in a row that can show pills, directly or through tmux. */
export function hasPillsHere(): boolean {
  return Boolean(process.env.CMUX_WORKSPACE_ID);
}

export async function showLabelHere(label: RowLabel, changed: Record<keyof RowLabel, boolean>): Promise<void> {
  const terminal = terminalHere();
  if (terminal) await (await LABELS[terminal.kind]())(terminal.id, label, changed);
}
