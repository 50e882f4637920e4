// The one way to start an agent on a terminal: a task's, the driver, or a team's coordinator.

import { dirname } from "node:path";
import { runAttached } from "../platform/attached.ts";
import type { Environment } from "../platform/process.ts";
import { findUserProgram } from "../platform/process.ts";
import { runPrompted } from "../platform/prompted.ts";
import type { AgentName, Launch } from "../runtimes/runtime.ts";
import { RUNTIMES } from "../runtimes/runtimes.ts";

export type InstalledAgent = { agent: AgentName; program: string };

/** `session` is its id, where that is known before it starts. `typed` is a first message that cannot be passed. */
export type LaunchPlan = {
  argv: string[];
  cwd: string;
  env: { PATH: string };
  session: string | null;
  typed: { text: string; ready: RegExp } | null;
};

/** Null when it is not installed. */
export async function findInstalled(agent: AgentName): Promise<InstalledAgent | null> {
  const program = await findUserProgram(agent);
  return program ? { agent, program } : null;
}

/** Begins a session, or resumes `earlier`, which is given no first message. */
export function planLaunch(
  { agent, program }: InstalledAgent,
  wanted: Pick<Launch, "cwd" | "model" | "args"> & Partial<Launch>,
  earlier: string | null = null,
): LaunchPlan {
  const { start, resume, readyToType } = RUNTIMES[agent].interactive;
  const launch = { prompt: "", writable: [], readable: [], ...wanted };
  const { args, session } = earlier ? { args: resume(earlier, launch), session: earlier } : start(launch);
  return {
    argv: [program, ...args],
    cwd: launch.cwd,
    // An agent found through the login shell may need its neighbours, such as node.
    env: { PATH: `${process.env.PATH}:${dirname(program)}:${dirname(process.execPath)}` },
    session,
    typed: !earlier && launch.prompt && readyToType ? { text: launch.prompt, ready: readyToType } : null,
  };
}

/** Runs it on this terminal, and returns its exit code. */
export function runLaunch({ argv, cwd, env, typed }: LaunchPlan, variables: Environment = {}): Promise<number> {
  const options = { cwd, env: { ...variables, ...env } };
  return typed ? runPrompted(argv, typed, options) : runAttached(argv, options);
}
