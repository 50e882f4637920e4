// A long-lived child that nobody watches: no terminal, its own process group, bounded output and a bounded life.
import { constants } from "node:os";
import { execa } from "execa";
import { failed } from "./errors.ts";
import { childEnvironment, type Environment, signalProcess } from "./process.ts";
import { inspectProcess } from "./process-identity.ts";
import { endProcessTree, type ProcessTree, TREE_VARIABLE } from "./process-tree.ts";

export type Stream = "stdout" | "stderr";

export type SupervisedOptions = {
  cwd: string;
  env?: Environment;
  /** Standard input is closed after this. */
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** How much of the end of each stream is kept. The default is 64 KiB. */
  keepBytes?: number;
  /** Runs before the program does. If it throws, or this process dies first, the program never starts. */
  onStart?: (tree: ProcessTree) => void;
  onOutput?: (chunk: Buffer, stream: Stream) => void;
};

export type SupervisedResult = Record<Stream, string> & {
  /** 128 plus the number of a signal that ended it; 127 when there is no such program. */
  code: number;
  ended: "exit" | "timeout" | "cancel";
  /** Both streams, in the order they arrived. */
  output: string;
};

/** Holds the program back until a first line arrives. `read` takes no more than that line from a pipe. */
const GATE = ["-c", 'read -r _ && exec "$@"', "wt"];
/** How long a process that left the group may keep the output open after the program has exited. */
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timeout or `signal` ends the child's whole tree. After any exit, what is left of its group is killed. */
export async function runSupervised(argv: string[], options: SupervisedOptions): Promise<SupervisedResult> {
  const { cwd, signal, timeoutMs, keepBytes = 65_536 } = options;
  const mark = crypto.randomUUID();
  const child = execa("/bin/sh", [...GATE, ...argv], {
    cwd,
    env: childEnvironment({ ...options.env, [TREE_VARIABLE]: mark }),
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) {
    throw failed("cannot-start", `Could not start ${argv[0]} in ${cwd} (${(await child).code}).`, "Run: wt doctor");
  }
  const tree = { pid, started: inspectProcess(pid)?.started ?? "", mark };

  let ended: SupervisedResult["ended"] = "exit";
  let ending: Promise<void> | undefined;
  let thrown: unknown;
  const end = (why: SupervisedResult["ended"]): void => {
    if (ending) return;
    ended = why;
    ending = endProcessTree(tree);
  };
  const cancel = (): void => end("cancel");
  const guarded = (callback: () => void): void => {
    try {
      callback();
    } catch (error) {
      thrown ??= error;
      cancel();
    }
  };

  const tails = { stdout: new Tail(keepBytes), stderr: new Tail(keepBytes), output: new Tail(keepBytes) };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk: Buffer) => {
      tails[stream].add(chunk);
      tails.output.add(chunk);
      guarded(() => options.onOutput?.(chunk, stream));
    });
  }
  const timer = timeoutMs === undefined ? undefined : setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS), "timeout");
  let drain: Timer | undefined;
  child.nodeChildProcess.once("exit", () => {
    clearTimeout(timer);
    if (!ending) signalProcess(-pid, "SIGKILL");
    drain = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
  });
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  else guarded(() => options.onStart?.(tree));
  child.stdin.end(ending ? "" : `\n${options.input ?? ""}`);

  const result = await child;
  clearTimeout(drain);
  signal?.removeEventListener("abort", cancel);
  await ending;
  if (thrown) throw thrown;
  const code = result.signal ? 128 + constants.signals[result.signal] : (result.exitCode ?? 1);
  return { code, ended, stdout: tails.stdout.text(), stderr: tails.stderr.text(), output: tails.output.text() };
}

/** The last bytes of a stream. */
class Tail {
  readonly #chunks: Buffer[] = [];
  #size = 0;

  constructor(readonly limit: number) {}

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    while (this.#size - (this.#chunks[0]?.length ?? 0) >= this.limit) this.#size -= this.#chunks.shift()?.length ?? 0;
  }

  text(): string {
    return Buffer.concat(this.#chunks).subarray(-this.limit).toString();
  }
}
