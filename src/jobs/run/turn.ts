// One turn of a runtime: start it, read what it prints, and say how it went.

import { dirname } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { failed } from "../../platform/errors.ts";
import { toolPath } from "../../platform/paths.ts";
import { findUserProgram, lastLine } from "../../platform/process.ts";
import { runSupervised, type SupervisedOptions, type SupervisedResult } from "../../platform/supervised.ts";
import { apartFromCaller } from "../../runtimes/caller.ts";
import type { FailureKind, RuntimeName, Turn, TurnEvent, Usage } from "../../runtimes/runtime.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";

export type TurnReport = {
  ended: SupervisedResult["ended"];
  /** The end of everything the agent said. */
  text: string;
  session: string | null;
  usage: Usage | null;
  /** The tool calls that it was not allowed to make. */
  denied: string[];
  failure: { kind: FailureKind; text: string } | null;
};

export type TurnOptions = Pick<SupervisedOptions, "env" | "timeoutMs" | "signal" | "onStart" | "onOutput">;

const LONGEST_TEXT = 2 * 1024 * 1024;
const LONGEST_LINE = 8 * 1024 * 1024;
const MOST_DENIALS = 20;

export async function runTurn(name: RuntimeName, turn: Turn, options: TurnOptions): Promise<TurnReport> {
  const { command, readLine, diagnose, usedBefore, storedUsage, deniedLast } = headlessOf(name);
  const { argv, input, env } = command(turn);
  const [wanted, ...args] = argv;
  const program = await findUserProgram(wanted);
  if (!program) throw failed("no-program", `${wanted} is not installed.`, "Install it, or put it on PATH.");

  const before = (turn.session !== null && (usedBefore ?? storedUsage)?.(turn.session)) || {};
  const outcome: TurnReport = { ended: "exit", text: "", session: null, usage: null, denied: [], failure: null };
  const lines = readLine && lineSplitter((line) => absorb(outcome, readLine(line)));
  // An agent found through the login shell may need its neighbours, such as node; any may call `wt`.
  const inherited = apartFromCaller();
  const PATH = [inherited.PATH, dirname(program), dirname(toolPath("wt"))].join(":");
  const { code, ended, stdout, stderr } = await runSupervised([program, ...args], {
    ...options,
    cwd: turn.cwd,
    env: { ...inherited, ...options.env, ...env, PATH },
    input,
    keepBytes: lines ? undefined : LONGEST_TEXT,
    onOutput(chunk, stream) {
      options.onOutput?.(chunk, stream);
      if (stream === "stdout") lines?.(chunk);
    },
  });
  lines?.(Buffer.from("\n"));
  if (storedUsage && outcome.session) outcome.usage = storedUsage(outcome.session);
  if (code === 0 && outcome.session && outcome.denied.length === 0) {
    outcome.denied = deniedLast?.(outcome.session).slice(0, MOST_DENIALS) ?? [];
  }
  if (code !== 0) {
    const text = lastLine(stderr).slice(-1000) || "it printed no reason";
    outcome.failure ??= { kind: diagnose(stderr), text: `exit code ${code}: ${text}` };
  }
  return {
    ...outcome,
    ended,
    text: lines ? outcome.text : stdout,
    usage: outcome.usage && usageSince(storedUsage && outcome.session !== turn.session ? {} : before, outcome.usage),
  };
}

/** A figure that is below the earlier total cannot include it. */
export function usageSince(before: Partial<Usage>, reported: Usage): Usage {
  return combined(before, reported, (earlier, total) =>
    total !== null && total >= (earlier ?? 0) ? total - (earlier ?? 0) : total,
  );
}

export function usageSum(before: Usage, added: Usage): Usage {
  return combined(before, added, (earlier, more) => (more === null ? earlier : (earlier ?? 0) + more));
}

function combined(a: Partial<Usage>, b: Usage, join: (a: number | null, b: number | null) => number | null): Usage {
  const figure = (key: keyof Usage): number | null => join(a[key] ?? null, b[key]);
  return {
    input_tokens: figure("input_tokens"),
    cached_input_tokens: figure("cached_input_tokens"),
    output_tokens: figure("output_tokens"),
    cost_usd: figure("cost_usd"),
  };
}

function absorb(outcome: TurnReport, events: TurnEvent[]): void {
  for (const event of events) {
    if (event.type === "session") outcome.session = event.id;
    if (event.type === "text") outcome.text = `${outcome.text}${event.text}\n`.slice(-LONGEST_TEXT);
    if (event.type === "fragment") outcome.text = `${outcome.text}${event.text}`.slice(-LONGEST_TEXT);
    if (event.type === "tool" && /.$/.test(outcome.text.slice(-1))) outcome.text += "\n";
    if (event.type === "usage") outcome.usage = event.usage;
    if (event.type === "denied" && outcome.denied.length < MOST_DENIALS) outcome.denied.push(event.text);
    if (event.type === "failure") outcome.failure = event;
  }
}

/** A line that never ends is dropped rather than held in memory. */
function lineSplitter(onLine: (line: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let pending = "";
  return (chunk) => {
    const [first = "", ...others] = decoder.write(chunk).split("\n");
    pending = pending.length > LONGEST_LINE ? "" : pending + first;
    for (const next of others) {
      onLine(pending);
      pending = next;
    }
  };
}
