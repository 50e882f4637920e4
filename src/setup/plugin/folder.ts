// The plugin as files: a local marketplace that holds it alone. Both CLIs read this layout.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { toolPath } from "../../platform/paths.ts";
import { VERSION } from "../../platform/version.ts";
import { MARKETPLACE } from "../../runtimes/plugin-host.ts";
import { marketplaceFolder } from "../../runtimes/plugin-place.ts";
import { ANSWER_SECONDS } from "../../sessions/mcp/tool.ts";
import { pluginHooks } from "./hooks.ts";
import { PLUGIN, type PluginSite } from "./host.ts";
import { SKILL_FILES } from "./skill-files.baked.ts";

const DESCRIPTION = "Coppice: tasks in git worktrees, session binding, notifications and the GitHub guard";

/** Where the CLI keeps its own copy. */
export function cacheFolder(host: PluginSite): string {
  return join(host.home, "plugins/cache", MARKETPLACE);
}

/** Whether the files are exactly what this binary would write. A copy that the CLI runs from counts too. */
export function folderIsCurrent(host: PluginSite): boolean {
  const copy = join(cacheFolder(host), PLUGIN, VERSION);
  return (
    holdsExactly(marketplaceFolder(host), marketplaceFiles(host)) &&
    (!host.runsFromCopy || holdsExactly(copy, pluginFiles(host)))
  );
}

/** File by file, since a running Claude reads from here. */
export function writeFolder(host: PluginSite): void {
  const folder = marketplaceFolder(host);
  const wanted = marketplaceFiles(host);
  for (const [name, content] of wanted) writeAtomic(join(folder, name), content);
  for (const name of filesIn(folder)) if (!wanted.has(name)) rmSync(join(folder, name));
}

function filesIn(cwd: string): string[] {
  return existsSync(cwd) ? [...new Bun.Glob("**").scanSync({ cwd, dot: true })] : [];
}

function holdsExactly(folder: string, files: Map<string, string>): boolean {
  return (
    filesIn(folder).length === files.size && [...files].every(([name, text]) => readRaw(join(folder, name)) === text)
  );
}

function marketplaceFiles(host: PluginSite): Map<string, string> {
  const plugins = [{ name: PLUGIN, source: `./${PLUGIN}`, description: DESCRIPTION }];
  return new Map([
    [".claude-plugin/marketplace.json", json({ name: MARKETPLACE, owner: { name: "Coppice" }, plugins })],
    ...[...pluginFiles(host)].map(([name, text]) => [`${PLUGIN}/${name}`, text] as const),
  ]);
}

function pluginFiles(host: PluginSite): Map<string, string> {
  const hooks = [...Map.groupBy(pluginHooks(host), ({ event }) => event)].map(([event, group]) => [
    event,
    group.map(({ matcher, command, timeout }) => ({ matcher, hooks: [{ type: "command", command, timeout }] })),
  ]);
  const server = { command: toolPath("wt"), args: ["mcp"], ...host.serverFields?.(ANSWER_SECONDS) };
  return new Map([
    [".claude-plugin/plugin.json", json({ name: PLUGIN, version: VERSION, description: DESCRIPTION })],
    ["hooks/hooks.json", json({ hooks: Object.fromEntries(hooks) })],
    [".mcp.json", json({ mcpServers: { wt: server } })],
    ...Object.entries(SKILL_FILES).map(([name, text]) => [`skills/${name}`, text] as const),
  ]);
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
