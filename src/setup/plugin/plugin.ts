// Installs and removes the plugin through each CLI's own commands.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { acquireLock } from "../../platform/lock.ts";
import { stateDir } from "../../platform/paths.ts";
import type { AgentCli } from "../../runtimes/plugin-host.ts";
import { MARKETPLACE } from "../../runtimes/plugin-host.ts";
import { marketplaceFolder } from "../../runtimes/plugin-place.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { findAgentCli } from "../../runtimes/runtimes.ts";
import { runPluginCommands } from "./agent-cli.ts";
import { isLoaded } from "./check.ts";
import { directChanges, directSite, setDirectHooks } from "./direct.ts";
import { cacheFolder, folderIsCurrent, writeFolder } from "./folder.ts";
import { PLUGIN_ID, PLUGIN_RUNTIMES, type PluginSite, pluginSite } from "./host.ts";
import { readEntries, writeEntries } from "./settings/file.ts";
import type { Setting } from "./settings/format.ts";
import { ourHooks, trustEntry, wasTrusted, willRun } from "./trust.ts";

export { checkPlugin } from "./check.ts";
export { PLUGIN_RUNTIMES };

/** Whether the CLI may run these commands. It is asked when the CLI would skip any of them. */
type AskHookTrust = (commands: string[]) => Promise<boolean>;

export type PluginChange = { runtime: AgentName; changed: boolean; remarks: string[] };

/** Those whose CLI is on this machine. */
export async function presentRuntimes(): Promise<AgentName[]> {
  const found = await Promise.all(PLUGIN_RUNTIMES.map(findAgentCli));
  return PLUGIN_RUNTIMES.filter((_, index) => found[index]);
}

/** Also brings an older install up to date. A second call changes nothing. */
export async function installPlugin(runtime: AgentName, askTrust: AskHookTrust): Promise<PluginChange> {
  const cli = await findAgentCli(runtime);
  if (!cli)
    throw failed("no-program", `${runtime} is not installed.`, `Install it, then: wt plugin install ${runtime}`);
  using _lock = await lockPlugin();
  const direct = directSite(runtime);
  if (direct) {
    const off = direct.turnedOffBy?.();
    const remarks = off ? [`${off} turns the hooks of ${runtime} off.`] : [];
    return { runtime, changed: setDirectHooks(direct, "present"), remarks };
  }
  const host = pluginSite(runtime);
  const present = readEntries(host);
  const isCurrent = folderIsCurrent(host) && (await isLoaded(host, cli));
  if (!isCurrent) {
    writeFolder(host);
    const written = await runPluginCommands(host, cli, [addMarketplace(host), [host.installVerb, PLUGIN_ID]]);
    writeEntries(host, replacing(present, written));
  }
  const trust = await offerTrust(host, cli, askTrust);
  const remarks =
    trust === "declined"
      ? [`${host.title} will skip Coppice's hooks until they are trusted: wt plugin install ${runtime} --trust-hooks`]
      : [];
  if (host.keepsRegistry && !isCurrent && !(await isLoaded(host, cli))) {
    remarks.push(`${host.title} does not load the plugin yet. See why with: wt plugin doctor ${runtime}`);
  }
  return { runtime, changed: !isCurrent || trust === "granted", remarks };
}

/** Works also when the CLI itself has gone. */
export async function uninstallPlugin(runtime: AgentName): Promise<PluginChange> {
  using _lock = await lockPlugin();
  const direct = directSite(runtime);
  if (direct) return { runtime, changed: setDirectHooks(direct, "absent"), remarks: [] };
  const host = pluginSite(runtime);
  const hadFolder = existsSync(marketplaceFolder(host));
  const hadEntries = writeEntries(host, []);
  // Adding first makes the removal from its registry work from any state.
  const cli = host.keepsRegistry && hadFolder ? await findAgentCli(runtime) : null;
  if (cli) {
    writeFolder(host);
    await runPluginCommands(host, cli, [addMarketplace(host), ["marketplace", "remove", MARKETPLACE]]);
  }
  removeTree(join(host.home, MARKETPLACE));
  removeTree(cacheFolder(host));
  if (hadFolder) for (const folder of ["plugins/cache", "plugins", "."]) removeEmptyFolder(join(host.home, folder));
  return { runtime, changed: hadFolder || hadEntries, remarks: [] };
}

/** Where the plugin is or would be. */
export function pluginPath(runtime: AgentName): string {
  return directSite(runtime)?.file ?? marketplaceFolder(pluginSite(runtime));
}

/** Throws if its settings could not be edited. */
export function requireEditable(runtime: AgentName, wanted: "present" | "absent"): void {
  const direct = directSite(runtime);
  if (wanted === "present") direct?.turnedOffBy?.();
  if (direct) directChanges(direct, wanted);
  else readEntries(pluginSite(runtime));
}

async function offerTrust(
  host: PluginSite,
  cli: AgentCli,
  trust: AskHookTrust,
): Promise<"settled" | "granted" | "declined"> {
  const { trust: rules } = host;
  const skipped = (await ourHooks(host, cli)).filter((hook) => !willRun(hook));
  if (!rules || skipped.length === 0) return "settled";
  const entries = readEntries(host);
  // An update that changes only a skill must not switch the hooks off.
  const isRenewal = skipped.every((hook) => wasTrusted(rules, hook, entries));
  if (!isRenewal && !(await trust([...new Set(skipped.flatMap(({ command }) => command ?? []))]))) return "declined";
  const grants = skipped.map((hook) => trustEntry(rules, hook));
  writeEntries(host, replacing(entries, grants));
  return "granted";
}

function replacing(entries: Setting[], newer: Setting[]): Setting[] {
  return [...new Map([...entries, ...newer].map((entry) => [entry.path.join("\0"), entry])).values()];
}

function addMarketplace(host: PluginSite): string[] {
  return ["marketplace", "add", marketplaceFolder(host)];
}

function lockPlugin(): Promise<Disposable> {
  return acquireLock(join(stateDir(), "locks", "plugin"));
}
