// Each agent CLI: that it starts, its login, and its plugin, whose hooks are really run.

import { lastLine, type RunResult, run } from "../../platform/process.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { findAgentCli, runtimeOf } from "../../runtimes/runtimes.ts";
import { checkPlugin, installPlugin, PLUGIN_RUNTIMES } from "../plugin/plugin.ts";
import { absent, type DoctorFinding, failure, ok, warning } from "./finding.ts";
import { PROGRAM_TIMEOUT_MS, versionIn } from "./programs.ts";

export async function checkAgent(agent: AgentName): Promise<DoctorFinding[]> {
  const program = await checkProgram(agent);
  if (!PLUGIN_RUNTIMES.includes(agent) || program.status === "absent" || program.status === "failed") return [program];
  return [program, await checkHooks(agent)];
}

export async function checkProgram(agent: AgentName): Promise<DoctorFinding> {
  const { loginStatus, headless } = runtimeOf(agent);
  const cli = await findAgentCli(agent);
  if (!cli) return absent(agent, "not installed");
  if (!loginStatus) return ok(agent, "installed; its login is not checked");
  const ask = (args: string[]): Promise<RunResult> =>
    run([cli.program, ...args], { cwd: "/", env: cli.env, timeoutMs: PROGRAM_TIMEOUT_MS });
  const { code, stdout, stderr } = await ask(["--version"]);
  if (code !== 0) return failure(agent, `does not start: ${lastLine(stderr || stdout)}`, `Install ${agent} again.`);
  const version = versionIn(stdout);
  const repair = headless.login ?? `Sign in to ${agent}.`;
  const loggedIn = (await ask(loginStatus)).code === 0;
  return loggedIn ? ok(agent, `${version}, logged in`) : warning(agent, `${version} is not logged in`, repair);
}

async function checkHooks(runtime: AgentName): Promise<DoctorFinding> {
  const name = `${runtime} hooks`;
  const broken = (await checkPlugin(runtime)).find(({ status }) => status === "failed");
  if (!broken) return ok(name, "installed, and they run");
  // Trusting hooks is the user's decision, so no repair makes it.
  const reinstall = async (): Promise<string> => {
    await installPlugin(runtime, async () => false);
    return `Installed the plugin for ${runtime}.`;
  };
  const repair = broken.repair ?? `wt plugin install ${runtime}`;
  return failure(name, broken.message, repair, broken.name === `${runtime} plugin` ? reinstall : undefined);
}
