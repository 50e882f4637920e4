import { findProgram } from "../platform/process.ts";
import type { Rows } from "./rows.ts";
import { tmuxRows } from "./tmux-rows.ts";

/** The rows of this machine; null when it has no terminal program to hold them. */
export function chooseRows(): Rows | null {
  return findProgram("tmux") ? tmuxRows : null;
}
