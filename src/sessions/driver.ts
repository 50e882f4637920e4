// The driver: an agent that starts and watches tasks instead of editing code.
import { dirname } from "node:path";
import { runAttached } from "../platform/attached.ts";
import { failed } from "../platform/errors.ts";
import { findUserProgram } from "../platform/process.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { RUNTIMES } from "../runtimes/runtimes.ts";
import { taskSettings } from "../tasks/settings.ts";
import { driverFolder } from "../tasks/side-rows.ts";

const BRIEF = `You are the driver. You start tasks for other agents with the wt command and report on them; you edit no \
code yourself. Follow the wt-driver skill if you have it, and wt -h otherwise. Run wt list --all, tell me briefly how \
the tasks stand, and wait.`;

/** Throws unless the agent is installed. */
export async function findDriver(chosen?: AgentName): Promise<{ agent: AgentName; program: string }> {
  const usual = taskSettings().agent;
  const agent = chosen ?? (usual === "none" ? "claude" : usual);
  const program = await findUserProgram(agent);
  if (program) return { agent, program };
  throw failed("no-program", `${agent} is not installed.`, "Install it, or choose another agent with --agent.");
}

/** Runs it on this terminal, and returns its exit code. */
export async function runDriver(chosen: AgentName | undefined, model: string | undefined): Promise<number> {
  const { agent, program } = await findDriver(chosen);
  const launch = { prompt: BRIEF, model: model ?? null, writable: [], readable: [] };
  const { args } = RUNTIMES[agent].start({ ...launch, args: taskSettings().agent_args[agent] ?? [] });
  const PATH = `${process.env.PATH}:${dirname(program)}:${dirname(process.execPath)}`;
  return runAttached([program, ...args], { cwd: driverFolder(), env: { PATH } });
}
