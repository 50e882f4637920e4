import { failed } from "../../platform/errors.ts";
import { childEnvironment, lastLine, type RunOptions, type RunResult, run } from "../../platform/process.ts";

const TIMEOUT_MS = 15_000;

/** Runs one tmux command. */
export function tryTmux(args: string[], options: RunOptions = {}): Promise<RunResult> {
  return tryTmuxSequence([args], options);
}

/** Runs several in one call, up to the first that fails. */
export function tryTmuxSequence(commands: string[][], options: RunOptions = {}): Promise<RunResult> {
  return run(["tmux", "-u", ...sequence(commands)], { timeoutMs: TIMEOUT_MS, ...options });
}

/** Runs commands in a client that can attach with no terminal, and leaves at once. The caller checks their effect. */
export async function asControlClient(commands: string[][]): Promise<void> {
  // Its input stays open: at the end of that, tmux drops the commands that it has not run yet.
  const client = Bun.spawn(["tmux", "-u", "-C", ...sequence([...commands, ["detach-client"]])], {
    env: childEnvironment(),
    stdio: ["pipe", "ignore", "ignore"],
    timeout: TIMEOUT_MS,
  });
  await client.exited;
  await client.stdin.end();
}

/** tmux would end a command at any argument that ends in a semicolon. */
function sequence(commands: string[][]): string[] {
  return commands.flatMap((command) => [";", ...command.map((word) => word.replace(/;$/, "\\;"))]).slice(1);
}

export async function tmux(args: string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await tryTmux(args, options);
  if (code !== 0)
    throw failed("tmux-failed", `tmux ${args[0]} failed: ${lastLine(stderr)}`, "Coppice needs tmux 3.2 or later.");
  return stdout.replace(/\n$/, "");
}

/** For the arguments that tmux expands, such as a name or a message: `#(…)` there would run a command. */
export function tmuxLiteral(text: string): string {
  return text.replaceAll("#", "##");
}

/** As `tmuxLiteral`, for a folder. tmux leaves the signs before a bracket for its drawing to halve, and a folder is not drawn. */
export function tmuxFolder(path: string): string {
  return path.replace(/#(?!#*\[)/g, "##");
}

/** A format for a value that must come back exactly, on one line: tmux 3.4 prints `$x` as `\$x`. Read it with `exactValue`. */
export function exactFormat(variable: string): string {
  return `#{s/[$]/@24/:#{s/\n/@0a/:#{s/@/@40/:${variable}}}}`;
}

export function exactValue(printed: string): string {
  return printed.replace(/@(24|0a|40)/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** The name of the session that this process runs in. */
export async function ownSession(): Promise<string | null> {
  const { TMUX, TMUX_PANE } = process.env;
  if (!TMUX || !TMUX_PANE) return null;
  return (await tryTmux(["display-message", "-p", "-t", TMUX_PANE, "#{session_name}"])).stdout.trim() || null;
}
