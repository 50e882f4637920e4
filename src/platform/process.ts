import { apartFromTask } from "./caller.ts";
import { failed, systemCode } from "./errors.ts";
import { existsSync } from "./lazy-fs.ts";

export type Environment = Record<string, string | undefined>;
export type RunOptions = {
  cwd?: string;
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: Environment;
  input?: string | Uint8Array;
  /** The child then gets no terminal, and its whole process group is killed when the time is up. */
  timeoutMs?: number;
  /** For output that need not be text: `stdout` then has one character for each byte. */
  encoding?: "latin1";
};
export type RunResult = { code: number; stdout: string; stderr: string; timedOut: boolean };

/** Git sets these for its hooks. Inherited, they would aim a child at the hook's repository and index. */
const REPOSITORY_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_COMMON_DIR",
  "GIT_INDEX_FILE",
  "GIT_PREFIX",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_QUARANTINE_PATH",
];

export function childEnvironment(extra: Environment = {}): Environment {
  const env = { ...process.env };
  for (const name of REPOSITORY_VARIABLES) delete env[name];
  return Object.assign(env, extra);
}

/** Runs a short child, with no shell, and collects its output. A non-zero exit is a result, not an error. */
export async function run(
  argv: string[],
  { cwd, env, input, timeoutMs, encoding }: RunOptions = {},
): Promise<RunResult> {
  const child = explainingSpawn(argv, cwd, () =>
    Bun.spawn(argv, {
      cwd,
      env: childEnvironment(env),
      stdin: input === undefined ? "ignore" : Buffer.from(input),
      stdout: "pipe",
      stderr: "pipe",
      detached: timeoutMs !== undefined,
    }),
  );
  const output = encoding
    ? child.stdout.bytes().then((bytes) => Buffer.from(bytes).toString(encoding))
    : child.stdout.text();
  const finished = Promise.all([child.exited, output, child.stderr.text()]).then(([code, stdout, stderr]) => ({
    code,
    stdout,
    stderr,
    timedOut: false,
  }));
  if (timeoutMs === undefined) return finished;
  const expired = Promise.withResolvers<RunResult>();
  const timer = setTimeout(() => {
    signalProcess(-child.pid, "SIGKILL");
    expired.resolve({ code: 124, stdout: "", stderr: `No answer within ${timeoutMs / 1000} s.`, timedOut: true });
  }, timeoutMs);
  return Promise.race([finished, expired.promise]).finally(() => clearTimeout(timer));
}

/** As `run`, for the few callers that cannot wait on a promise. */
export function runSync(
  argv: string[],
  { cwd, env, timeoutMs }: Omit<RunOptions, "input" | "encoding"> = {},
): RunResult {
  const child = explainingSpawn(argv, cwd, () =>
    Bun.spawnSync(argv, { cwd, env: childEnvironment(env), timeout: timeoutMs, killSignal: "SIGKILL" }),
  );
  const timedOut = child.exitedDueToTimeout ?? false;
  return { code: child.exitCode ?? 124, stdout: child.stdout.toString(), stderr: child.stderr.toString(), timedOut };
}

/** Starts a child that may outlive this process: a session of its own, no input or output, and not in the caller's task. */
export function spawnDetached(argv: string[], { cwd, env }: Pick<RunOptions, "cwd" | "env"> = {}): Bun.Subprocess {
  const child = explainingSpawn(argv, cwd, () =>
    Bun.spawn(argv, {
      cwd,
      env: childEnvironment({ ...apartFromTask(), ...env }),
      stdio: ["ignore", "ignore", "ignore"],
      detached: true,
    }),
  );
  child.unref();
  return child;
}

/** As many as a command line is sure to hold. */
export const PATHS_PER_CALL = 500;

export function* inBatches<Item>(items: Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += PATHS_PER_CALL) yield items.slice(start, start + PATHS_PER_CALL);
}

/** A negative id names a process group. False when nothing was there. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

export function findProgram(name: string): string | null {
  return Bun.which(name, { PATH: process.env.PATH ?? "" });
}

/** Also asks the login shell, which knows per-user installs that `ssh host command` and hooks do not see. */
export async function findUserProgram(name: string): Promise<string | null> {
  const { SHELL } = process.env;
  const direct = findProgram(name);
  if (direct || !SHELL || !existsSync(SHELL)) return direct;
  const { stdout } = await run([SHELL, "-l", "-i", "-c", "env"], { timeoutMs: 5000 });
  return Bun.which(name, { PATH: [...stdout.matchAll(/^PATH=(.*)$/gm)].at(-1)?.[1] ?? "" });
}

/** The last thing a failed child said, as one line. */
export function lastLine(output: string): string {
  return output.trim().split("\n").at(-1)?.trim() ?? "";
}

function explainingSpawn<Child>([program]: string[], cwd: string | undefined, spawn: () => Child): Child {
  try {
    return spawn();
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw error;
    if (cwd && !existsSync(cwd)) throw failed("no-folder", `The folder ${cwd} is gone.`, "Run: wt doctor", error);
    throw failed("no-program", `${program} is not installed.`, `Install ${program}, or put it on PATH.`, error);
  }
}
