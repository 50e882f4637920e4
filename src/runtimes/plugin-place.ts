// Where an agent CLI has Coppice's plugin or hooks, and whether they are there.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readRaw } from "../platform/files.ts";
import { MARKETPLACE } from "./plugin-host.ts";
import type { AgentName } from "./runtime.ts";
import { BUILT_IN } from "./runtimes.ts";

/** Current or not, of this binary or another. An agent of the settings needs none: it has its own hooks, or is watched. */
export function hasPlugin(agent: AgentName): boolean {
  const { home, directHooks } = BUILT_IN.get(agent) ?? {};
  if (!home) return true;
  if (!directHooks) return existsSync(marketplaceFolder({ home: home.folder() }));
  const file = join(home.folder(), directHooks.path);
  if (directHooks.files) return existsSync(file);
  // The user's own settings are there with or without hooks.
  const commands = (readRaw(file) ?? "").matchAll(/^\s*command\s*=\s*(["'])(.*)\1\s*(#.*)?$/gm);
  return [...commands].some(([, , command = ""]) => ourCommand(agent).test(command));
}

/** Beside the settings that refer to it. */
export function marketplaceFolder({ home }: { home: string }): string {
  return join(home, MARKETPLACE, "marketplace");
}

/** One of the binaries, by its full path, and no more: a line of the user's that also runs it is theirs. */
export function ourCommand(runtime: AgentName): RegExp {
  const program = (name: string): string => String.raw`(/([^\s'"|&;]*/)?${name}|'/([^']|'\\+[\\']')*/${name}')`;
  const notify = String.raw`(AGENT_NOTIFY_SOURCE=\S+ )?${program("agent-notify")}`;
  return new RegExp(`^(${program("wt")} hook |(${program("github-guard")}|${notify}) --)${runtime}$`);
}
