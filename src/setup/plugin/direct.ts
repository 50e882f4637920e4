// Hooks for a CLI that has no plugin commands: files of Coppice's own, or tables in the user's TOML settings.

import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { readRaw, readTextIfExists, writeAtomic } from "../../platform/files.ts";
import { removeEmptyFolder } from "../../platform/folders.ts";
import type { DirectHooks, Hook } from "../../runtimes/plugin-host.ts";
import { hasPlugin, ourCommand } from "../../runtimes/plugin-place.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { BUILT_IN } from "../../runtimes/runtimes.ts";
import { type Hooked, pluginHooks } from "./hooks.ts";
import { behindLinks, isLink } from "./settings/file.ts";
import { appendTables, removeTables, TOML_SETTINGS } from "./settings/toml.ts";

/** Such a CLI, as it is on this machine. `file` is the path of the file that has its hooks. */
export type DirectSite = DirectHooks & Hooked & { home: string; file: string };

const Settings = v.looseObject({ hooks: v.optional(v.array(v.unknown()), []) });

export function directSite(runtime: AgentName): DirectSite | null {
  const { directHooks, title, home } = BUILT_IN.get(runtime) ?? {};
  if (!directHooks || !home) return null;
  const flags = [`--${runtime}`];
  const place = { home: home.folder(), file: join(home.folder(), directHooks.path) };
  return { ...directHooks, ...place, runtime, guardFlags: flags, notifyFlags: flags, notifySource: title };
}

/** The files that must change for its hooks to be this binary's, or to be gone. Null removes one. Throws if that is unsafe. */
export function directChanges(site: DirectSite, wanted: "present" | "absent"): [path: string, text: string | null][] {
  const hooks = wanted === "present" ? pluginHooks(site) : [];
  const files = Object.entries(site.files?.(hooks) ?? {}).map(([name, text]): [string, string | null] => [
    join(site.home, name),
    wanted === "present" ? text : null,
  ]);
  if (!site.files && (wanted === "present" || hasPlugin(site.runtime)))
    files.push([site.file, withTables(site, hooks)]);
  return files.filter(([path, text]) => (readRaw(path) ?? null) !== text);
}

/** False if they were so already. */
export function setDirectHooks(site: DirectSite, wanted: "present" | "absent"): boolean {
  const changes = directChanges(site, wanted);
  for (const [path, text] of changes) {
    if (text !== null) writeAtomic(behindLinks(path), text);
    else rmSync(path);
  }
  for (const [path] of changes.filter(([, text]) => text === null)) {
    for (let folder = dirname(path); folder.length >= site.home.length; folder = dirname(folder))
      removeEmptyFolder(folder);
  }
  return changes.length > 0;
}

/** Ours are known by their commands, since the CLI drops comments when it writes its settings. */
function withTables({ file, runtime }: DirectSite, hooks: Hook[]): string | null {
  const command = ourCommand(runtime);
  const isOurs = (table: unknown): boolean => v.is(v.object({ command: v.pipe(v.string(), v.regex(command)) }), table);
  const split = (text: string): [ours: unknown[], theirs: object] => {
    const settings = v.parse(Settings, Bun.TOML.parse(text));
    return [settings.hooks.filter(isOurs), { ...settings, hooks: settings.hooks.filter((table) => !isOurs(table)) }];
  };
  const before = readTextIfExists(file) ?? "";
  TOML_SETTINGS.parse(before, file);
  try {
    const [ours, theirs] = split(before);
    if (Bun.deepEquals(ours, hooks)) return readRaw(file) ?? null;
    const rest = removeTables(before, "hooks", isOurs);
    // In a file of Coppice's making no blank line comes first, which tells it from one that the user had left empty.
    const isOurFile = rest === "" && !isLink(file) && (!existsSync(file) || readRaw(file)?.startsWith("[") === true);
    const after = appendTables(rest, "hooks", hooks);
    const mark = readRaw(file)?.startsWith("\uFEFF") ? "\uFEFF" : "";
    if (Bun.deepEquals(split(after), [hooks, theirs])) return isOurFile ? after.trimStart() || null : mark + after;
  } catch {}
  const next = "Write hooks as [[hooks]] tables, not inline, then run this again.";
  throw failed("uneditable", `${file} is left as it is: its hooks cannot be edited safely.`, next);
}
