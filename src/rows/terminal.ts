import { cmuxIo } from "./cmux/rows.ts";
import type { Terminal, TerminalIo } from "./rows.ts";
import { paneIo } from "./tmux/panes.ts";

export function ioOf({ kind, id, server }: Terminal): TerminalIo {
  return kind === "cmux" ? cmuxIo(id) : paneIo(id, server);
}
