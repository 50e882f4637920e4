// Finds a recipient's pane, and says something there without ever disturbing what is on it.
import { basename } from "node:path";
import type { Session } from "../../model/sessions.ts";
import { findProgram, run } from "../../platform/process.ts";
import { tmux, tmuxLiteral, tryTmux } from "../../rows/tmux/cli.ts";
import { type Prompt, readPrompt } from "../../runtimes/common/prompt-box.ts";

export type Pane = { id: string; session: string; tty: string };

const DISPLAY_MS = 8000;
/** Codex takes an Enter that follows text within about 120 ms as part of a paste. */
const PASTE_PAUSE_MS = 250;
const SUBMIT_ATTEMPTS = 12;

/** The active pane of a target; null when there is none. Names must match whole, where tmux would take a prefix. */
export async function findPane(target: string): Promise<Pane | null> {
  const exact = target.replace(/^(?=[\w-][^:]*:)/, "=").replace(/:(?=[A-Za-z_])/, ":=");
  // display-message alone would fall back to another pane; list-panes fails, and ends the sequence.
  if ((await tryTmux(["list-panes", "-t", exact])).code !== 0) return null;
  const { stdout } = await tryTmux(["display-message", "-p", "-t", exact, "#{pane_id} #{session_id} #{pane_tty}"]);
  const [id, session, tty] = stdout.trim().split(" ");
  return id && session && tty ? { id, session, tty } : null;
}

/** Shows a line in the status bar of everyone who is looking at the pane's session, or else of whoever is there. */
export async function displayOn(pane: Pane, text: string): Promise<void> {
  const clients = (await tmux(["list-clients", "-t", pane.session, "-F", "#{client_name}"])).split("\n");
  const message = tmuxLiteral(text).replaceAll("%", "%%");
  for (const client of clients) {
    await tryTmux([
      "display-message",
      "-d",
      String(DISPLAY_MS),
      ...(client ? [`-c${client}`] : []),
      "-t",
      pane.id,
      message,
    ]);
  }
}

/** Why no key may be sent to the pane now; null when an idle agent shows an empty prompt there. */
export async function whyNotIdle(pane: Pane, openSessions: Session[]): Promise<string | null> {
  const sessions = openSessions.filter((session) => session.pane === pane.id);
  const occupied = sessions.find(({ state }) => state !== "idle");
  if (occupied) return `its agent is ${occupied.state}`;
  if (sessions.length === 0 && !(await runsAgent(pane))) return "no agent is known to be in its pane";
  const prompt = await promptIn(pane);
  if (!prompt) return "its pane shows no prompt";
  if (prompt.busy) return "its agent is working";
  return prompt.empty ? null : "something is typed at its prompt";
}

/** Types one line, then presses Enter only while the box holds just that line. True once the agent has taken it. */
export async function submitTo(pane: Pane, line: string): Promise<boolean> {
  await tmux(["send-keys", "-t", pane.id, "-l", "--", line]);
  const squeezed = (text: string): string => text.replace(/\s/g, "");
  let pressed = false;
  for (let attempt = 0; attempt < SUBMIT_ATTEMPTS; attempt++) {
    await Bun.sleep(PASTE_PAUSE_MS);
    const prompt = await promptIn(pane);
    if (prompt && squeezed(prompt.draft) === squeezed(line)) {
      // An agent that is slow to redraw after the first Enter gets time before the next.
      if (!pressed || attempt % 4 === 0) await tmux(["send-keys", "-t", pane.id, "Enter"]);
      pressed = true;
    } else if (pressed) return true;
  }
  return false;
}

async function promptIn({ id }: Pane): Promise<Prompt | null> {
  const [state, capture] = await Promise.all([
    tryTmux(["display-message", "-p", "-t", id, "#{cursor_x} #{cursor_y} #{pane_in_mode}"]),
    tryTmux(["capture-pane", "-p", "-e", "-t", id]),
  ]);
  const [cursorX = 0, cursorY = 0, inCopyMode] = state.stdout.split(" ").map(Number);
  return inCopyMode === 0 ? readPrompt({ text: capture.stdout, cursorX, cursorY }) : null;
}

/** For an agent with no hooks, and for Codex, which runs none before its first prompt. Both show when they are busy. */
async function runsAgent({ tty }: Pane): Promise<boolean> {
  if (!findProgram("ps")) return false;
  const { stdout } = await run(["ps", "-o", "stat=,comm=", "-t", tty.replace("/dev/", "")]);
  return stdout.split("\n").some((line) => {
    const [, state = "", program = ""] = /^\s*(\S+)\s+(.*)/.exec(line) ?? [];
    return /^[RSID].*\+/.test(state) && /^(claude|codex)\b/.test(basename(program));
  });
}
