// For a CLI that skips, without a word, every hook that the person has not trusted.
import type { AgentCli, HookTrust, LoadedHook } from "../../runtimes/plugin-host.ts";
import { pluginHooks } from "./hooks.ts";
import type { PluginSite } from "./host.ts";
import { PLUGIN_ID } from "./host.ts";
import type { Setting } from "./settings/format.ts";
import { valueAt } from "./settings/format.ts";

/** The hooks that the CLI has loaded from our plugin and whose commands are this binary's. */
export async function ourHooks(host: PluginSite, cli: AgentCli): Promise<LoadedHook[]> {
  const commands = new Set<unknown>(pluginHooks(host).map(({ command }) => command));
  const loaded = (await host.trust?.listHooks(cli)) ?? [];
  return loaded.filter(({ plugin, command }) => plugin === PLUGIN_ID && commands.has(command));
}

export function willRun({ enabled, trusted }: LoadedHook): boolean {
  return enabled && trusted;
}

export function trustEntry({ table }: HookTrust, { key, grant }: LoadedHook): Setting {
  return { path: [...table, key], value: grant };
}

/** Whether the person trusted this very hook before other files of the plugin changed. */
export function wasTrusted(trust: HookTrust, hook: LoadedHook, entries: Setting[]): boolean {
  const { path } = trustEntry(trust, hook);
  const given = entries.find((entry) => Bun.deepEquals(entry.path, path))?.value;
  return hook.enabled && valueAt(given, [trust.hookField]) === hook.grant[trust.hookField];
}
