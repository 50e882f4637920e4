// Whether the plugin really works, learnt by asking each CLI and by running the commands as a hook would.
import { existsSync } from "node:fs";
import * as v from "valibot";
import { asWtError, failed } from "../../platform/errors.ts";
import { readTextIfExists } from "../../platform/files.ts";
import { toolPath, withTilde } from "../../platform/paths.ts";
import { lastLine, run } from "../../platform/process.ts";
import { scratchFolder } from "../../platform/scratch-folder.ts";
import { counted } from "../../platform/text.ts";
import { validate } from "../../platform/validate.ts";
import { ourCodexHooks, willRun } from "../../runtimes/codex/trust.ts";
import { type Check, failure, ok } from "../doctor/finding.ts";
import { type AgentCli, findCli, runCli } from "./agent-cli.ts";
import { folderIsCurrent, marketplaceFolder } from "./folder.ts";
import { hookCommands, pluginHooks } from "./hooks.ts";
import { PLUGIN_ID, type PluginHost, type PluginRuntime, pluginHost } from "./host.ts";
import { readEntries, settingsPath } from "./settings/file.ts";
import { valueAt } from "./settings/format.ts";

/** Returns what it found, or throws the cause and the fix. */
type Probe = (host: PluginHost, cli: AgentCli) => string | Promise<string>;

const ClaudePlugins = v.pipe(v.string(), v.parseJson(), v.array(v.object({ id: v.string(), enabled: v.boolean() })));
const CodexPlugins = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ installed: v.array(v.object({ pluginId: v.string(), enabled: v.boolean() })) }),
);

/** Stops at the first failure, since each check rests on those before it. Names are like "codex trust". */
export async function checkPlugin(runtime: PluginRuntime): Promise<Check[]> {
  const cli = await findCli(runtime);
  if (!cli) return [failure(`${runtime} program`, `${runtime} is not installed.`, "Install it.")];
  const probes: Record<string, Probe> = { settings, plugin, commands, ...(runtime === "codex" && { trust }) };
  const checks: Check[] = [];
  for (const [subject, probe] of Object.entries(probes)) {
    const name = `${runtime} ${subject}`;
    try {
      checks.push(ok(name, await probe(pluginHost(runtime), cli)));
    } catch (error) {
      const { message, details } = asWtError(error);
      return [...checks, failure(name, message, details.next.replace(/^Run: /, ""))];
    }
  }
  return checks;
}

/** Whether the CLI itself counts the plugin as installed and enabled. */
export async function isLoaded(host: PluginHost, cli: AgentCli): Promise<boolean> {
  if (readEntries(host).length < host.keys.length) return false;
  const listing = await runCli(cli, ["plugin", "list", "--json"]);
  const source = `The output of ${host.runtime} plugin list`;
  return host.runtime === "claude"
    ? validate(ClaudePlugins, listing, source).some(({ id, enabled }) => id === PLUGIN_ID && enabled)
    : validate(CodexPlugins, listing, source).installed.some(
        ({ pluginId, enabled }) => pluginId === PLUGIN_ID && enabled,
      );
}

function settings(host: PluginHost): string {
  const path = settingsPath(host);
  const text = readTextIfExists(path) ?? "";
  const data = host.format.parse(text, path);
  if (host.runtime === "claude" && text.trim() && !v.is(v.pipe(v.string(), v.parseJson()), text)) {
    throw failed(
      "not-json",
      `Claude Code ignores all of ${path}, which has comments or a trailing comma.`,
      "Make it plain JSON.",
    );
  }
  if (valueAt(data, ["disableAllHooks"]) === true || valueAt(data, ["features", "hooks"]) === false) {
    throw failed("hooks-off", `${path} turns all hooks off.`, "Remove that setting.");
  }
  return withTilde(path);
}

async function plugin(host: PluginHost, cli: AgentCli): Promise<string> {
  const install = `Run: wt plugin install ${host.runtime}`;
  if (!existsSync(marketplaceFolder(host))) throw failed("no-plugin", "The plugin is not installed.", install);
  if (!folderIsCurrent(host)) throw failed("stale-plugin", `The plugin is not that of ${toolPath("wt")}.`, install);
  if (!(await isLoaded(host, cli)))
    throw failed("no-plugin", `${host.runtime} has the plugin turned off or removed.`, install);
  return `${PLUGIN_ID} is enabled and up to date`;
}

/** With a bare PATH, a state folder of their own, and as in a job, which raises no banner. */
async function commands({ runtime }: PluginHost): Promise<string> {
  using state = scratchFolder();
  const call = { tool_name: "Bash", tool_input: { command: "true" } };
  const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "doctor", cwd: "/", ...call });
  const env = { PATH: "/usr/bin:/bin", WT_HOME: state.path, WT_JOB_ID: "doctor" };
  for (const command of Object.values(hookCommands(runtime))) {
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

async function trust(_host: PluginHost, cli: AgentCli): Promise<string> {
  const wanted = pluginHooks("codex").length;
  const skipped = wanted - (await ourCodexHooks(cli)).filter(willRun).length;
  if (skipped === 0) return `all ${counted(wanted, "hook")} are trusted`;
  throw failed(
    "untrusted",
    `Codex silently skips ${skipped} of the ${wanted} hooks: they are untrusted or turned off.`,
    "Run: wt plugin install codex --trust-hooks",
  );
}
