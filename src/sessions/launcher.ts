// The one way to start an agent on a terminal: a task's, the driver, or a team's coordinator.

import { writeSync } from "node:fs";
import { dirname } from "node:path";
import { runAttached } from "../platform/attached.ts";
import type { Environment } from "../platform/process.ts";
import { runPrompted } from "../platform/prompted.ts";
import { isTerminal } from "../platform/terminal.ts";
import { withoutCaller } from "../runtimes/caller.ts";
import type { AgentName, Launch } from "../runtimes/runtime.ts";
import { findAgentProgram, runtimeOf } from "../runtimes/runtimes.ts";

/** The main screen and a cursor, with no extended keys, bracketed paste, or reports of focus and mouse. */
const PLAIN_MODES = "\x1b[<u\x1b[>4m\x1b[?1047l\x1b[?25h\x1b[?2004l\x1b[?1004l\x1b[?1000l\x1b[?1003l\x1b[?1006l\r\n";

export type InstalledAgent = { agent: AgentName; program: string };

/** `session` is its id, where that is known before it starts. `typed` is a first message that cannot be passed. */
export type LaunchPlan = {
  argv: string[];
  cwd: string;
  env: Environment;
  session: string | null;
  typed: { text: string; ready: RegExp } | null;
};

/** Null when it is not installed. */
export async function findInstalled(agent: AgentName): Promise<InstalledAgent | null> {
  const program = await findAgentProgram(agent);
  return program ? { agent, program } : null;
}

/** Begins a session, or resumes `earlier`, which is given no first message. */
export function planLaunch(
  { agent, program }: InstalledAgent,
  wanted: Pick<Launch, "cwd" | "model" | "args"> & Partial<Launch>,
  earlier: string | null = null,
): LaunchPlan {
  const { start, resume, readyToType, environment } = runtimeOf(agent).interactive;
  const launch = { prompt: "", writable: [], readable: [], ...wanted };
  const { args, session } = earlier ? { args: resume(earlier, launch), session: earlier } : start(launch);
  return {
    argv: [program, ...args],
    cwd: launch.cwd,
    // An agent found through the login shell may need its neighbours, such as node.
    env: { ...environment?.(launch), PATH: `${withoutCaller().PATH}:${dirname(program)}:${dirname(process.execPath)}` },
    session,
    typed: !earlier && launch.prompt && readyToType ? { text: launch.prompt, ready: readyToType } : null,
  };
}

/** Runs it on this terminal, and returns its exit code. */
export async function runLaunch(
  { argv, cwd, env, typed }: LaunchPlan,
  variables: Environment = {},
  onStart?: (pid: number) => void,
): Promise<number> {
  const options = { cwd, env: { ...withoutCaller(), ...variables, ...env }, onStart };
  const code = await (typed ? runPrompted(argv, typed, options) : runAttached(argv, options));
  if (code > 128) await restoreTerminal();
  return code;
}

/** What was typed to an agent that never read it would be run by the shell that follows. */
export async function discardTyped(): Promise<void> {
  if (!isTerminal(0)) return;
  const script = 'modes=$(stty -g) && stty -icanon min 0 time 1 && cat >/dev/null; stty "$modes"';
  await runAttached(["/bin/sh", "-c", script]);
}

/** An agent that dies of a signal leaves its screen and its keyboard modes to the shell that follows. */
async function restoreTerminal(): Promise<void> {
  try {
    if (!isTerminal(0) || !isTerminal(1)) return;
    writeSync(1, PLAIN_MODES);
    await runAttached(["stty", "sane"]);
  } catch {
    // The terminal may have gone first.
  }
}
