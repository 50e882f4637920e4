import { failed } from "./errors.ts";
import { childEnvironment, type Environment } from "./process.ts";

export type AttachedOptions = {
  cwd?: string;
  env?: Environment;
  /** For a script whose output is a remark: it goes to stderr, which keeps `--json` clean, and stdin is closed. */
  remarksOnly?: boolean;
  onStart?: (pid: number) => void;
};

/** Runs a long-lived child on this terminal and returns its exit code. Ctrl-C is the child's to handle. */
export async function runAttached([program = "", ...args]: string[], options: AttachedOptions = {}): Promise<number> {
  // execa takes 9 ms to load, and most commands that import this file never call it.
  const [{ execa }, { constants }] = await Promise.all([import("execa"), import("node:os")]);
  const child = execa(program, args, {
    cwd: options.cwd,
    env: childEnvironment(options.env),
    extendEnv: false,
    stdio: options.remarksOnly ? ["ignore", 2, 2] : "inherit",
    reject: false,
    cleanup: false,
  });
  const ignore = (): void => {};
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  process.on("SIGINT", ignore).on("SIGTERM", forward).on("SIGHUP", forward);
  if (child.pid !== undefined) options.onStart?.(child.pid);
  const result = await child;
  process.off("SIGINT", ignore).off("SIGTERM", forward).off("SIGHUP", forward);
  if (result.signal) return 128 + constants.signals[result.signal];
  if (result.exitCode !== undefined) return result.exitCode;
  throw failed(
    "cannot-start",
    `Could not start ${program} (${result.code}).`,
    "Check that it is installed and executable.",
  );
}
