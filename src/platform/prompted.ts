import { childEnvironment, type Environment } from "./process.ts";

/** Long enough that the program does not take Enter for part of the paste. */
const PAUSE_MS = 600;

export type Prompting = {
  text: string;
  /** Matches what the program draws once its input box is there and no dialog is. */
  ready: RegExp;
};

/**
 * Runs a terminal program that cannot take its first message as an argument. It gets a terminal of its own, joined
 * to this one, and the message is pasted when it is ready. Returns its exit code.
 */
export async function runPrompted(
  argv: string[],
  { text, ready }: Prompting,
  { cwd, env, onStart }: { cwd: string; env: Environment; onStart?: (pid: number) => void },
): Promise<number> {
  const { stdin, stdout } = process;
  const decoder = new TextDecoder();
  let recent: string | null = "";
  const child = Bun.spawn(argv, {
    cwd,
    env: childEnvironment(env),
    terminal: {
      cols: stdout.columns,
      rows: stdout.rows,
      data(terminal, bytes) {
        stdout.write(bytes);
        if (recent === null) return;
        recent = (recent + decoder.decode(bytes, { stream: true })).slice(-16_384);
        if (!ready.test(Bun.stripANSI(recent))) return;
        recent = null;
        setTimeout(() => terminal.write(`\x1b[200~${text}\x1b[201~`), PAUSE_MS);
        setTimeout(() => terminal.write("\r"), 2 * PAUSE_MS);
      },
    },
  });
  onStart?.(child.pid);
  const type = (bytes: Buffer): void => void child.terminal?.write(bytes);
  const resize = (): void => child.terminal?.resize(stdout.columns, stdout.rows);
  const forward = (signal: NodeJS.Signals): void => child.kill(signal);
  if (stdin.isTTY) stdin.setRawMode(true);
  stdin.on("data", type);
  stdout.on("resize", resize);
  process.on("SIGTERM", forward).on("SIGHUP", forward);
  const code = await child.exited;
  process.off("SIGTERM", forward).off("SIGHUP", forward);
  stdout.off("resize", resize);
  stdin.off("data", type).pause();
  if (stdin.isTTY) stdin.setRawMode(false);
  child.terminal?.close();
  return code;
}
