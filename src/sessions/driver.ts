// The driver: an agent that starts and watches tasks instead of editing code.

import { stateOf } from "../model/agent-state.ts";
import type { Session } from "../model/sessions.ts";
import { allSessions, placeOf } from "../model/sessions.ts";
import { failed } from "../platform/errors.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { DEFAULT_AGENT } from "../runtimes/runtime.ts";
import { taskSettings } from "../tasks/settings.ts";
import { driverFolder } from "../tasks/side-rows.ts";
import type { InstalledAgent } from "./launcher.ts";
import { findInstalled, planLaunch, runLaunch } from "./launcher.ts";

const BRIEF = `You are the driver. You start tasks for other agents with the wt command and report on them; you edit no \
code yourself. Follow the wt-driver skill if you have it, and wt -h otherwise. Run wt list --all, tell me briefly how \
the tasks stand, and wait.`;

/** Throws unless the agent is installed. */
export async function findDriver(chosen?: AgentName): Promise<InstalledAgent> {
  const usual = taskSettings().agent;
  const agent = chosen ?? (usual === "none" ? DEFAULT_AGENT : usual);
  const installed = await findInstalled(agent);
  if (installed) return installed;
  throw failed("no-program", `${agent} is not installed.`, "Install it, or choose another agent with --agent.");
}

/** Runs it on this terminal, and returns its exit code. */
export async function runDriver(chosen: AgentName | undefined, model: string | undefined): Promise<number> {
  const driver = await findDriver(chosen);
  const args = taskSettings().agent_args[driver.agent] ?? [];
  return runLaunch(planLaunch(driver, { cwd: driverFolder(), prompt: BRIEF, model: model ?? null, args }));
}

export function waitingDrivers(): Session[] {
  const { home } = placeOf(driverFolder());
  return allSessions().filter(
    (session) => session.home === home && !session.worktree && stateOf(session) === "waiting",
  );
}
