// The terminal that this process runs in. Hooks ask at every event, so only the environment is read.
import type { Terminal } from "./rows.ts";

/** The innermost, since tmux may run inside cmux. */
export function terminalHere(): Terminal | null {
  const { TMUX: server, TMUX_PANE: pane, CMUX_WORKSPACE_ID: workspace } = process.env;
  if (pane) return { kind: "tmux", id: pane, server: server?.replace(/(,-?\d+){2}$/, "") };
  return workspace ? { kind: "cmux", id: workspace } : null;
}

/** Whether this process is in a row that can show pills, directly or through tmux. */
export function hasPillsHere(): boolean {
  return Boolean(process.env.CMUX_WORKSPACE_ID);
}
