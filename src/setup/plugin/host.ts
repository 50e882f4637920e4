// What differs between the two CLIs that take the plugin.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../platform/process.ts";
import { claudeHome } from "../../runtimes/claude/index.ts";
import { codexHome } from "../../runtimes/codex/index.ts";
import type { KeyPath, SettingsFormat } from "./settings/format.ts";
import { JSON_SETTINGS } from "./settings/json.ts";
import { TOML_SETTINGS } from "./settings/toml.ts";

export const PLUGIN_RUNTIMES = ["claude", "codex"] as const;
export type PluginRuntime = (typeof PLUGIN_RUNTIMES)[number];

export const MARKETPLACE = "coppice";
export const PLUGIN = "wt";
export const PLUGIN_ID = `${PLUGIN}@${MARKETPLACE}`;

export type PluginHost = {
  runtime: PluginRuntime;
  /** The CLI's own folder, and its settings file's name there. */
  home: string;
  settingsFile: string;
  format: SettingsFormat;
  /** The settings that its plugin commands write. */
  keys: KeyPath[];
  /** The verb after `plugin` that installs one. */
  installVerb: string;
  /** Prepares a run that keeps its settings in `scratch` and its plugins in their usual place. */
  redirect(scratch: string): Environment;
};

export function pluginHost(runtime: PluginRuntime): PluginHost {
  return runtime === "claude" ? claudeHost(claudeHome()) : codexHost(codexHome());
}

function claudeHost(home: string): PluginHost {
  return {
    runtime: "claude",
    home,
    settingsFile: "settings.json",
    format: JSON_SETTINGS,
    keys: [
      ["extraKnownMarketplaces", MARKETPLACE],
      ["enabledPlugins", PLUGIN_ID],
    ],
    installVerb: "install",
    redirect: (scratch) => ({
      CLAUDE_CONFIG_DIR: scratch,
      CLAUDE_CODE_PLUGIN_CACHE_DIR: process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(home, "plugins"),
    }),
  };
}

function codexHost(home: string): PluginHost {
  return {
    runtime: "codex",
    home,
    settingsFile: "config.toml",
    format: TOML_SETTINGS,
    keys: [
      ["marketplaces", MARKETPLACE],
      ["plugins", PLUGIN_ID],
    ],
    installVerb: "add",
    redirect(scratch) {
      mkdirSync(join(home, "plugins"), { recursive: true });
      symlinkSync(join(home, "plugins"), join(scratch, "plugins"));
      return { CODEX_HOME: scratch };
    },
  };
}
