// A long-lived child that nobody watches: no terminal, its own process group, bounded output and a bounded life.
//
// Bun's "pipes" are socket pairs, which it writes with send(2). Codex's sandbox forbids that call. So nothing here
// writes to a stream: the input is handed over whole, and the gate is opened with a plain write(2).

import { closeSync, writeSync } from "node:fs";
import { TREE_VARIABLE } from "./caller.ts";
import { failed, systemCode } from "./errors.ts";
import { childEnvironment, type Environment, signalProcess } from "./process.ts";
import { inspectProcess } from "./process-identity.ts";
import { endProcessTree, type ProcessTree } from "./process-tree.ts";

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
  /**
   * The program writes both streams to one real pipe, and they arrive as stdout. On a socket it cannot open
   * /dev/stderr, and in Codex's sandbox Node prints nothing and Bun throws.
   */
  onePipe?: boolean;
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

/** Holds the program back until a line arrives on descriptor 3. */
const GATE = ["/bin/sh", "-c", 'read -r _ <&3 && exec "$@" 3<&-', "wt"];
/** `cat` is not waited for, since a process that the program leaves behind would hold it up. */
const RELAY = [
  "/bin/sh",
  "-c",
  `exec 4>&1
  exit "$({ { "$@" 2>&1 3>&- 4>&-; echo $? >&3; } | { exec 5<&0; command -p cat <&5 >&4 3>&- & } >&4 3>&-; } 3>&1)"`,
  "wt",
];
/** How long what the program left behind may keep the output open. */
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timeout or `signal` ends the child's whole tree. After any exit, what is left of its group is killed. */
export async function runSupervised(argv: string[], options: SupervisedOptions): Promise<SupervisedResult> {
  const { signal, timeoutMs, keepBytes = 65_536 } = options;
  const mark = crypto.randomUUID();
  const child = spawnGated(argv, options, mark);
  const { pid } = child;
  const tree = { pid, started: inspectProcess(pid)?.started ?? "", mark };

  let ended: SupervisedResult["ended"] = "exit";
  let ending: Promise<void> | undefined;
  let thrown: unknown;
  const end = (why: SupervisedResult["ended"]): void => {
    if (ending) return;
    ended = why;
    ending = endProcessTree(tree, true);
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
  const readers = { stdout: child.stdout.getReader(), stderr: child.stderr.getReader() };
  const collect = async (stream: Stream): Promise<void> => {
    for (let next = await readers[stream].read(); !next.done; next = await readers[stream].read()) {
      const chunk = Buffer.from(next.value);
      tails[stream].add(chunk);
      tails.output.add(chunk);
      guarded(() => options.onOutput?.(chunk, stream));
    }
  };
  const collecting = Promise.all([collect("stdout"), collect("stderr")]);
  const timer = timeoutMs === undefined ? undefined : setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS), "timeout");
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  else guarded(() => options.onStart?.(tree));
  const gate = child.stdio[3] as number;
  if (!ending) guarded(() => writeSync(gate, "\n"));
  closeSync(gate);

  const code = await child.exited;
  clearTimeout(timer);
  const drain = setTimeout(() => Promise.all([readers.stdout.cancel(), readers.stderr.cancel()]), DRAIN_MS);
  await collecting;
  clearTimeout(drain);
  signal?.removeEventListener("abort", cancel);
  await ending;
  signalProcess(-pid, "SIGKILL");
  if (thrown) throw thrown;
  return { code, ended, stdout: tails.stdout.text(), stderr: tails.stderr.text(), output: tails.output.forPeople() };
}

function spawnGated(argv: string[], options: SupervisedOptions, mark: string): Bun.ReadableSubprocess {
  const { cwd, env, input, onePipe } = options;
  try {
    return Bun.spawn([...GATE, ...(onePipe ? RELAY : []), ...argv], {
      cwd,
      env: childEnvironment({ ...env, [TREE_VARIABLE]: mark }),
      detached: true,
      stdio: [input ? Buffer.from(input) : "ignore", "pipe", "pipe", "pipe"],
    });
  } catch (error) {
    throw failed(
      "cannot-start",
      `Could not start ${argv[0]} in ${cwd} (${systemCode(error)}).`,
      "Run: wt doctor",
      error,
    );
  }
}

/** The last bytes of a stream. */
export class Tail {
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #total = 0;

  constructor(readonly limit: number) {}

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    this.#total += chunk.length;
    while (this.#size - (this.#chunks[0]?.length ?? 0) >= this.limit) this.#size -= this.#chunks.shift()?.length ?? 0;
  }

  text(): string {
    return Buffer.concat(this.#chunks).subarray(-this.limit).toString();
  }

  /** When the start is left out it says so, and begins at a whole line if there is one. */
  forPeople(): string {
    const text = this.text();
    if (this.#total <= this.limit) return text;
    return `[earlier output left out]\n${text.slice(text.trimEnd().indexOf("\n") + 1)}`;
  }
}
