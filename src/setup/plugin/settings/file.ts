// Coppice's entries in a CLI's settings file. The rest of the file is the user's, and comes back byte for byte.

import { existsSync, lstatSync, readlinkSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { failed } from "../../../platform/errors.ts";
import { readRaw, readTextIfExists, writeAtomic } from "../../../platform/files.ts";
import { fingerprint } from "../../../platform/fingerprint.ts";
import { realPath } from "../../../platform/paths.ts";
import { MARKETPLACE } from "../../../runtimes/plugin-host.ts";
import { PLUGIN_ID, type PluginSite } from "../host.ts";
import { isTable, type KeyPath, type Setting, valueAt } from "./format.ts";

/** The user's text (null: no file), and the fingerprint of what we made of it. */
const Undo = v.pipe(v.string(), v.parseJson(), v.object({ before: v.nullable(v.string()), after: v.string() }));

export function settingsPath(host: PluginSite): string {
  return join(host.home, host.settingsFile);
}

/** Those that are present. Throws when the file does not parse. */
export function readEntries(host: PluginSite, path: string = settingsPath(host)): Setting[] {
  return entriesIn(host, host.format.parse(readTextIfExists(path) ?? "", path));
}

/** Makes ours exactly `entries`. False when they were already. */
export function writeEntries(host: PluginSite, entries: Setting[]): boolean {
  const { format } = host;
  const path = settingsPath(host);
  const current = readTextIfExists(path) ?? "";
  const data = format.parse(current, path);
  const present = entriesIn(host, data);
  if (sameEntries(present, entries)) return false;

  const undo = v.safeParse(Undo, readRaw(undoPath(host)));
  // A file that we made, and that the user has since put behind a link, is theirs.
  const untouched =
    undo.success && undo.output.after === fingerprint(current) && !(undo.output.before === null && isLink(path));
  const before = untouched
    ? undo.output.before
    : existsSync(path)
      ? format.remove(
          current,
          present.map((entry) => entry.path),
        )
      : null;
  const after = entries.length > 0 ? format.add(before ?? "", entries) : before;
  checkEdit(host, data, after ?? "", entries);

  writeAtomic(undoPath(host), JSON.stringify({ before, after: fingerprint(after ?? "") }), { mode: 0o600 });
  if (after === null) rmSync(path);
  else writeAtomic(behindLinks(path), (readRaw(path)?.startsWith("\uFEFF") ? "\uFEFF" : "") + after);
  return true;
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

/** Where to write so that a link stays, also one to a file that is not there yet. */
export function behindLinks(path: string): string {
  // Throws at a circle of links.
  if (!isLink(path) || statSync(path, { throwIfNoEntry: false })) return path;
  return behindLinks(resolve(realPath(dirname(path)), readlinkSync(path)));
}

function undoPath(host: PluginSite): string {
  return join(host.home, MARKETPLACE, "settings-undo.json");
}

function entriesIn({ keys, trust }: PluginSite, data: unknown): Setting[] {
  const granted = trust ? Object.keys(valueAt(data, trust.table) ?? {}).map((key) => [...trust.table, key]) : [];
  const ours = granted.filter((path) => path.at(-1)?.startsWith(`${PLUGIN_ID}:`));
  return [...keys, ...ours]
    .map((path) => ({ path, value: valueAt(data, path) }))
    .filter(({ value }) => value !== undefined);
}

function sameEntries(some: Setting[], others: Setting[]): boolean {
  return some.length === others.length && some.every((entry) => others.some((other) => Bun.deepEquals(entry, other)));
}

/** An edit must change our entries and nothing else, whatever way the file is written. */
function checkEdit(host: PluginSite, data: unknown, text: string, entries: Setting[]): void {
  const path = settingsPath(host);
  const theirs = (settings: unknown): unknown =>
    without(
      settings,
      entriesIn(host, settings).map((entry) => entry.path),
    );
  try {
    const edited = host.format.parse(text, path);
    if (sameEntries(entriesIn(host, edited), entries) && Bun.deepEquals(theirs(edited), theirs(data))) return;
  } catch {}
  const tables = host.keys.map(([table]) => table).join(" and ");
  throw failed(
    "uneditable",
    `${path} is left as it is: its plugin settings cannot be edited safely.`,
    `Write ${tables} as ordinary tables, not inline, then run this again.`,
  );
}

/** Empty tables are left out too, since adding an entry may make one and removing it may leave one. */
function without(data: unknown, paths: KeyPath[]): unknown {
  if (paths.some((path) => path.length === 0)) return undefined;
  if (!isTable(data)) return data;
  const below = (key: string): KeyPath[] => paths.flatMap(([first, ...rest]) => (first === key ? [rest] : []));
  const kept = Object.entries(data)
    .map(([key, value]) => [key, without(value, below(key))])
    .filter(([, value]) => value !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
