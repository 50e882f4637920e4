// Whether the plugin really works, learnt by asking each CLI and by running the commands as a hook would.

import { failed } from "../../platform/errors.ts";
import { readTextIfExists } from "../../platform/files.ts";
import { toolPath, withTilde } from "../../platform/paths.ts";
import { lastLine, run } from "../../platform/process.ts";
import { scratchFolder } from "../../platform/scratch-folder.ts";
import { counted } from "../../platform/text.ts";
import type { AgentCli } from "../../runtimes/plugin-host.ts";
import { hasPlugin } from "../../runtimes/plugin-place.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { findAgentCli } from "../../runtimes/runtimes.ts";
import { attempt, type DoctorCheck, failure, isHealthy, type Probe } from "../doctor/finding.ts";
import { runCli } from "./agent-cli.ts";
import { type DirectSite, directChanges, directSite } from "./direct.ts";
import { folderIsCurrent } from "./folder.ts";
import { type Hooked, hookCommands, pluginHooks } from "./hooks.ts";
import { PLUGIN_ID, type PluginSite, pluginSite } from "./host.ts";
import { readEntries, settingsPath } from "./settings/file.ts";
import { valueAt } from "./settings/format.ts";
import { ourHooks, willRun } from "./trust.ts";

/** Stops at the first failure, since each check rests on those before it. Names are like "codex trust". */
export async function checkPlugin(runtime: AgentName): Promise<DoctorCheck[]> {
  const cli = await findAgentCli(runtime);
  if (!cli) return [failure(`${runtime} program`, `${runtime} is not installed.`, "Install it.")];
  const direct = directSite(runtime);
  const probes = direct ? directProbes(direct) : pluginProbes(pluginSite(runtime), cli);
  const checks: DoctorCheck[] = [];
  for (const [subject, probe] of Object.entries(probes)) {
    checks.push(await attempt(`${runtime} ${subject}`, probe));
    if (!isHealthy(checks)) break;
  }
  return checks;
}

function pluginProbes(host: PluginSite, cli: AgentCli): Record<string, Probe> {
  return {
    settings: () => settings(host),
    plugin: () => plugin(host, cli),
    commands: () => commands(host),
    ...(host.trust && { trust: () => trust(host, cli) }),
  };
}

function directProbes(site: DirectSite): Record<string, Probe> {
  const install = `Run: wt plugin install ${site.runtime}`;
  return {
    settings() {
      const path = site.turnedOffBy?.();
      if (path) throw failed("hooks-off", `${path} turns the hooks off.`, "Remove that setting.");
      directChanges(site, "present");
      return withTilde(site.home);
    },
    plugin() {
      if (!hasPlugin(site.runtime)) throw failed("no-plugin", "The plugin is not installed.", install);
      if (directChanges(site, "present").length === 0) return `${withTilde(site.file)} is up to date`;
      throw failed("stale-plugin", `The plugin is not that of ${toolPath("wt")}.`, install);
    },
    commands: () => commands(site),
  };
}

/** Whether the CLI itself counts the plugin as installed and enabled. */
export async function isLoaded(host: PluginSite, cli: AgentCli): Promise<boolean> {
  if (readEntries(host).length < host.keys.length) return false;
  return host.enabledPlugins(await runCli(cli, ["plugin", "list", "--json"])).includes(PLUGIN_ID);
}

function settings(host: PluginSite): string {
  const path = settingsPath(host);
  const text = readTextIfExists(path) ?? "";
  const data = host.format.parse(text, path);
  host.checkSettings?.(text, path);
  if (valueAt(data, host.hooksOff.path) === host.hooksOff.value) {
    throw failed("hooks-off", `${path} turns all hooks off.`, "Remove that setting.");
  }
  return withTilde(path);
}

async function plugin(host: PluginSite, cli: AgentCli): Promise<string> {
  const install = `Run: wt plugin install ${host.runtime}`;
  if (!hasPlugin(host.runtime)) throw failed("no-plugin", "The plugin is not installed.", install);
  if (!folderIsCurrent(host)) throw failed("stale-plugin", `The plugin is not that of ${toolPath("wt")}.`, install);
  if (!(await isLoaded(host, cli)))
    throw failed("no-plugin", `${host.runtime} has the plugin turned off or removed.`, install);
  return `${PLUGIN_ID} is enabled and up to date`;
}

/** With a bare PATH, a state folder of their own, and as in a job, which raises no banner. */
async function commands(host: Hooked): Promise<string> {
  using state = scratchFolder();
  const call = { tool_name: "Bash", tool_input: { command: "true" } };
  const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "doctor", cwd: "/", ...call });
  const env = { PATH: "/usr/bin:/bin", WT_HOME: state.path, WT_JOB_ID: "doctor" };
  for (const command of Object.values(hookCommands(host))) {
    const { code, stderr } = await run(["/bin/sh", "-c", command], { input, env, timeoutMs: 15_000 });
    if (code !== 0)
      throw failed(
        "hook-failed",
        `${command} exited ${code}: ${lastLine(stderr)}`,
        "Install Coppice again: its binaries belong side by side.",
      );
  }
  return "the hook commands run";
}

async function trust(host: PluginSite, cli: AgentCli): Promise<string> {
  const wanted = pluginHooks(host).length;
  const skipped = wanted - (await ourHooks(host, cli)).filter(willRun).length;
  if (skipped === 0) return `all ${counted(wanted, "hook")} are trusted`;
  throw failed(
    "untrusted",
    `${host.title} silently skips ${skipped} of the ${wanted} hooks: they are untrusted or turned off.`,
    `Run: wt plugin install ${host.runtime} --trust-hooks`,
  );
}
