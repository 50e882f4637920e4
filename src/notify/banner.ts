// Puts an alert in front of the person. Its text travels as arguments, never as part of a script.
import { findProgram, run } from "../platform/process.ts";
import { printable } from "../platform/text.ts";
import type { Alert } from "./alert.ts";

export type Banner = Alert & { title: string };

const BRIEFLY = { timeoutMs: 3000 };
const OSASCRIPT = "/usr/bin/osascript";

/** `TERM_PROGRAM`, and the name of that terminal's process on macOS. */
const TERMINALS = new Map([
  ["Apple_Terminal", "Terminal"],
  ["iTerm.app", "iTerm2"],
  ["ghostty", "ghostty"],
  ["WezTerm", "WezTerm"],
  ["vscode", "Code"],
]);

export async function showBanner(raw: Banner): Promise<void> {
  const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ");
  const banner = { ...raw, title: oneLine(raw.title), body: oneLine(raw.body) };
  if (process.platform === "darwin") {
    if (!(await terminalIsInFront())) await run(macBanner(banner), BRIEFLY);
  } else if (!(await sendToDesktop(banner)) && process.env.TMUX) {
    // The person is most likely looking at another row.
    await (await import("../rows/tmux/index.ts")).displayEverywhere(`${banner.title}: ${banner.body}`, BRIEFLY);
  }
}

function macBanner({ title, body, sound }: Banner): string[] {
  const display = "display notification (item 2 of argv) with title (item 1 of argv) sound name (item 3 of argv)";
  return [OSASCRIPT, "-e", "on run argv", "-e", display, "-e", "end run", "--", title, body, sound];
}

async function terminalIsInFront(): Promise<boolean> {
  const terminal = TERMINALS.get(process.env.TERM_PROGRAM ?? "");
  if (!terminal) return false;
  const script = 'tell application "System Events" to get name of first application process whose frontmost is true';
  return (await run([OSASCRIPT, "-e", script], BRIEFLY)).stdout.trim() === terminal;
}

/** False with no notify-send, or no desktop for it to reach. It reads markup and backslash escapes in a body. */
async function sendToDesktop({ title, body }: Banner): Promise<boolean> {
  const program = findProgram("notify-send");
  const plain = body.replace(/[&<>]/g, Bun.escapeHTML).replaceAll("\\", "\\\\");
  return program !== null && (await run([program, "--app-name=Coppice", "--", title, plain], BRIEFLY)).code === 0;
}
