// What differs between the CLIs that take Coppice's plugin.
import type { Environment } from "../platform/process.ts";
import type { EventName } from "./dialect.ts";

/** A program found through the login shell may need its neighbours, such as node. */
export type AgentCli = { program: string; env: Environment };

/** A hook as its CLI has loaded it. `grant` is the value under `key`, in the table of trust, that lets it run. */
export type LoadedHook = {
  key: string;
  command: string | null;
  plugin: string | null;
  enabled: boolean;
  trusted: boolean;
  grant: Record<string, string | undefined>;
};

/** For a CLI that skips every hook which the person has not trusted. */
export type HookTrust = {
  /** Where its settings note that. */
  table: string[];
  /** The field of a grant that stays the same while the hook does, whatever other files of the plugin change. */
  hookField: string;
  listHooks(cli: AgentCli): Promise<LoadedHook[]>;
};

/** The events that go to `wt hook` alone, and those that go to `agent-notify` too. */
export type HookEvents = { followed: EventName[]; notified: EventName[] };

/** `timeout` is in seconds. `matcher` names the tools that it is for. */
export type Hook = { event: EventName; command: string; timeout: number; matcher?: string };

/** For a CLI that takes hooks with no plugin command. Paths are in its home. */
export type DirectHooks = {
  events: HookEvents;
  /** The file that has them. */
  path: string;
  /** All that Coppice writes, if that file is its own. Without this they are `[[hooks]]` tables in the user's TOML. */
  files?(hooks: Hook[]): Record<string, string>;
  /** The user's file that turns them off, if one does. */
  turnedOffBy?(): string | undefined;
};

export type PluginHost = {
  /** In the CLI's home. */
  settingsFile: string;
  format: "json" | "toml";
  /** The tables of the settings in which its plugin commands note a marketplace and a plugin. */
  tables: { marketplaces: string; plugins: string };
  /** The setting, and its value, that turns every hook off. */
  hooksOff: { path: string[]; value: boolean };
  /** Throws when the CLI would ignore a settings file that Coppice can read. */
  checkSettings?(text: string, path: string): void;
  /** The verb after `plugin` that installs one. */
  installVerb: string;
  /** Prepares a run that keeps its settings in `scratch` and its plugins in their usual place. */
  redirect(scratch: string): Environment;
  /** The ids of the enabled plugins, from the output of `plugin list --json`. */
  enabledPlugins(listing: string): string[];
  events: HookEvents;
  /** How `github-guard` and `agent-notify` are told who calls, where that is not their default. */
  guardFlags?: string[];
  notifySource?: string;
  /** Further fields of the MCP server's entry, given how long a call may wait for a person. */
  serverFields?(answerSeconds: number): object;
  /** It runs a plugin from a copy in its cache. */
  runsFromCopy?: boolean;
  /** It lists plugins in a registry of its own besides the settings, and the two can disagree. */
  keepsRegistry?: boolean;
  trust?: HookTrust;
};

/** The folder in a CLI's home that holds the plugin, and the name by which the CLI knows it. */
export const MARKETPLACE = "coppice";
