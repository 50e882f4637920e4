import type { Environment } from "../platform/process.ts";
import type { ProcessTree } from "../platform/process-tree.ts";
import { runSupervised } from "../platform/supervised.ts";

export type CheckResult = {
  command: string;
  passed: boolean;
  /** How it ended, for people: "exit 1", "timed out". */
  ending: string;
  /** The end of what it printed, both streams together. */
  output: string;
  durationMs: number;
};

export type CheckOptions = {
  cwd: string;
  env?: Environment;
  /** For each command. */
  timeoutMs: number;
  /** Also ends a command that has printed nothing for this long. */
  quietMs?: number;
  /** Ends the running command with its whole process tree, and throws. */
  signal?: AbortSignal;
  /** Runs the rest after one fails. */
  keepGoing?: boolean;
  onStart?: (command: string) => void;
  onOutput?: (chunk: Buffer) => void;
  /** Is told of each command's processes before it runs. */
  onSpawn?: (tree: ProcessTree) => void;
};

export const FELL_SILENT = "fell silent";

const OUTPUT_BYTES = 8192;
/** Runs $2, and kills its process group once the process $1 has gone: nobody else would then hold it to a time limit. */
const WATCHED = `( (while kill -0 "$1"; do sleep 1; done; kill -s KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$2"`;

/** Runs each command line with `sh`, in order. The caller must have made sure that they are trusted. */
export async function runChecks(commands: string[], options: CheckOptions): Promise<CheckResult[]> {
  const { cwd, env, timeoutMs, quietMs, signal } = options;
  const results: CheckResult[] = [];
  for (const command of commands) {
    options.onStart?.(command);
    const started = performance.now();
    const silence = new AbortController();
    const timer = quietMs === undefined ? undefined : setTimeout(() => silence.abort(), quietMs);
    const { code, ended, output } = await runSupervised(
      ["/bin/sh", "-c", WATCHED, "wt", String(process.pid), command],
      {
        cwd,
        env,
        timeoutMs,
        signal: signal ? AbortSignal.any([signal, silence.signal]) : silence.signal,
        keepBytes: OUTPUT_BYTES,
        onePipe: true,
        onStart: options.onSpawn,
        onOutput(chunk) {
          timer?.refresh();
          options.onOutput?.(chunk);
        },
      },
    ).finally(() => clearTimeout(timer));
    signal?.throwIfAborted();
    const passed = ended === "exit" && code === 0;
    const ending = { exit: `exit ${code}`, timeout: "timed out", cancel: FELL_SILENT }[ended];
    results.push({ command, passed, ending, output, durationMs: Math.round(performance.now() - started) });
    if (!passed && !options.keepGoing) break;
  }
  return results;
}
