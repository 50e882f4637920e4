import { failed } from "../../platform/errors.ts";
import { lastLine, type RunOptions, type RunResult, run } from "../../platform/process.ts";

/** Runs one tmux command. Every argument stays text: tmux would end the command at one that ends in a semicolon. */
export function tryTmux(args: string[], options: RunOptions = {}): Promise<RunResult> {
  return run(["tmux", "-u", ...args.map((arg) => arg.replace(/;$/, "\\;"))], { timeoutMs: 15_000, ...options });
}

export async function tmux(args: string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await tryTmux(args, options);
  if (code !== 0)
    throw failed("tmux-failed", `tmux ${args[0]} failed: ${lastLine(stderr)}`, "Coppice needs tmux 3.2 or later.");
  return stdout.replace(/\n$/, "");
}

/** For the arguments that tmux expands, such as a folder, a name or a message: `#(…)` there would run a command. */
export function tmuxLiteral(text: string): string {
  return text.replaceAll("#", "##");
}

/** The name of the session that this process runs in. */
export async function ownSession(): Promise<string | null> {
  const { TMUX, TMUX_PANE } = process.env;
  if (!TMUX || !TMUX_PANE) return null;
  return (await tryTmux(["display-message", "-p", "-t", TMUX_PANE, "#{session_name}"])).stdout.trim() || null;
}
