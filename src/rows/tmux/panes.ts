import { basename } from "node:path";
import { run } from "../../platform/process.ts";
import type { TerminalIo } from "../rows.ts";
import { tmux, tryTmux } from "./cli.ts";

export type Pane = { id: string; session: string; tty: string };

export const paneIo: TerminalIo = {
  async capture(pane) {
    const [state, capture] = await Promise.all([
      tryTmux(["display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y} #{pane_in_mode}"]),
      tryTmux(["capture-pane", "-p", "-e", "-t", pane]),
    ]);
    const [x = 0, y = 0, inCopyMode] = state.stdout.split(" ").map(Number);
    return capture.code === 0 && inCopyMode === 0 ? { text: capture.stdout, cursor: { x, y } } : null;
  },

  async paste(pane, text) {
    const buffer = `coppice-${crypto.randomUUID()}`;
    await tmux(["load-buffer", "-b", buffer, "-"], { input: text });
    try {
      await tmux(["paste-buffer", "-p", "-r", "-b", buffer, "-t", pane]);
    } finally {
      await tryTmux(["delete-buffer", "-b", buffer]);
    }
  },

  press: async (pane, key) => void (await tmux(["send-keys", "-t", pane, key])),
};

/** The active pane of a target; null when there is none. Names must match whole, where tmux would take a prefix. */
export async function findPane(target: string): Promise<Pane | null> {
  const exact = target.replace(/^(?=[\w-][^:]*:)/, "=").replace(/:(?=[A-Za-z_])/, ":=");
  // display-message alone would fall back to another pane; list-panes fails, and ends the sequence.
  if ((await tryTmux(["list-panes", "-t", exact])).code !== 0) return null;
  const { stdout } = await tryTmux(["display-message", "-p", "-t", exact, "#{pane_id} #{session_id} #{pane_tty}"]);
  const [id, session, tty] = stdout.trim().split(" ");
  return id && session && tty ? { id, session, tty } : null;
}

/** The names of the programs that have the pane's keyboard. */
export async function foregroundPrograms({ tty }: Pane): Promise<string[]> {
  // ps may be missing, or refused by a sandbox.
  const argv = ["ps", "-o", "stat=,comm=", "-t", tty.replace("/dev/", "")];
  const { stdout } = await run(argv, { timeoutMs: 3000 }).catch(() => ({ stdout: "" }));
  return [...stdout.matchAll(/^ *[RSID]\S*\+\S* +(.*)/gm)].map(([, program = ""]) => basename(program));
}
