import { basename } from "node:path";
import { run } from "../../platform/process.ts";
import type { TerminalIo } from "../rows.ts";
import { tmux, tryTmux, tryTmuxSequence } from "./cli.ts";

export type Pane = { id: string; session: string; tty: string };

export function paneIo(pane: string, server?: string): TerminalIo {
  const socket = server ? ["-S", server] : [];
  const throughBuffer = async (input: string, ...flags: string[]): Promise<void> => {
    const buffer = `coppice-${crypto.randomUUID()}`;
    await tmux([...socket, "load-buffer", "-b", buffer, "-"], { input });
    try {
      await tmux([...socket, "paste-buffer", ...flags, "-r", "-b", buffer, "-t", pane]);
    } finally {
      await tryTmux([...socket, "delete-buffer", "-b", buffer]);
    }
  };
  return {
    async capture() {
      const state = "#{cursor_x} #{cursor_y} #{pane_in_mode} #{window_active_clients}";
      // One call, so that the cursor is that of the text.
      const { code, stdout } = await tryTmuxSequence([
        [...socket, "capture-pane", "-p", "-e", "-t", pane],
        ["display-message", "-p", "-t", pane, state],
      ]);
      const lines = stdout.trimEnd().split("\n");
      const [x = 0, y = 0, inMode, viewers] = (lines.pop() ?? "").split(" ").map(Number);
      if (code !== 0) return null;
      return { text: lines.join("\n"), cursor: { x, y }, isScrolling: inMode !== 0, isWatched: viewers !== 0 };
    },

    paste: (text) => throughBuffer(text, "-p"),

    press: async (key) => void (await tmux([...socket, "send-keys", "-t", pane, key])),

    async type(keys) {
      const bytes = Buffer.from(keys).toString("hex").match(/../g) ?? [];
      // A command line holds only so much, and a paste is the only thing that is longer.
      if (bytes.length > 1000) await throughBuffer(keys);
      else await tmux([...socket, "send-keys", "-H", "-t", pane, ...bytes]);
    },
  };
}

/** The active pane of a target; null when there is none. Names must match whole, where tmux would take a prefix. */
export async function findPane(target: string): Promise<Pane | null> {
  const exact = target.replace(/^(?=[\w-][^:]*:)/, "=").replace(/:(?=[A-Za-z_])/, ":=");
  // display-message alone would fall back to another pane; list-panes fails.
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
