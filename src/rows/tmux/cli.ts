import { failed } from "../../platform/errors.ts";
import { childEnvironment, lastLine, type RunOptions, type RunResult, run } from "../../platform/process.ts";

const TIMEOUT_MS = 15_000;

/** Runs one tmux command. */
export function tryTmux(args: string[], options: RunOptions = {}): Promise<RunResult> {
  return run(["tmux", "-u", ...args.map(asText)], { timeoutMs: TIMEOUT_MS, ...options });
}

/** Runs several in one call, up to the first that fails. */
export function tryTmuxSequence(commands: string[][]): Promise<RunResult> {
  return run(["tmux", "-u", ...commands.flatMap((command) => [...command.map(asText), ";"])], {
    timeoutMs: TIMEOUT_MS,
  });
}

/** Runs commands in a client that can attach with no terminal, and leaves at once. The caller checks their effect. */
export async function asControlClient(commands: string[][]): Promise<void> {
  const words = commands.flatMap((command) => [...command.map(asText), ";"]);
  // Its input stays open: at the end of that, tmux drops the commands that it has not run yet.
  const client = Bun.spawn(["tmux", "-u", "-C", ...words, "detach-client"], {
    env: childEnvironment(),
    stdio: ["pipe", "ignore", "ignore"],
    timeout: TIMEOUT_MS,
  });
  await client.exited;
  await client.stdin.end();
}

/** tmux would end the command at an argument that ends in a semicolon. */
function asText(argument: string): string {
  return argument.replace(/;$/, "\\;");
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
