import { usage } from "../../platform/errors.ts";
import type { PluginHost } from "../../runtimes/plugin-host.ts";
import { MARKETPLACE } from "../../runtimes/plugin-host.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { BUILT_IN, runtimeOf } from "../../runtimes/runtimes.ts";
import type { KeyPath, SettingsFormat } from "./settings/format.ts";
import { JSON_SETTINGS } from "./settings/format.ts";
import { TOML_SETTINGS } from "./settings/toml.ts";

export const PLUGIN_RUNTIMES = AGENT_NAMES.filter((name) => runtimeOf(name).plugin ?? runtimeOf(name).directHooks);

export const PLUGIN = "wt";
export const PLUGIN_ID = `${PLUGIN}@${MARKETPLACE}`;

const FORMATS = { json: JSON_SETTINGS, toml: TOML_SETTINGS };

/** A CLI that takes the plugin, as it is on this machine. */
export type PluginSite = Omit<PluginHost, "format"> & {
  runtime: AgentName;
  title: string;
  home: string;
  format: SettingsFormat;
  /** The settings that its plugin commands write. */
  keys: KeyPath[];
};

export function pluginSite(runtime: AgentName): PluginSite {
  const { plugin, title = runtime, home } = BUILT_IN.get(runtime) ?? {};
  if (!plugin || !home)
    throw usage("no-plugin", `${title} takes no plugin.`, `Choose one of: ${PLUGIN_RUNTIMES.join(", ")}`);
  const keys = [
    [plugin.tables.marketplaces, MARKETPLACE],
    [plugin.tables.plugins, PLUGIN_ID],
  ];
  return { ...plugin, runtime, title, home: home.folder(), format: FORMATS[plugin.format], keys };
}
