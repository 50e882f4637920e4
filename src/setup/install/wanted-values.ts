// What an install merges into each settings file.

import { resolve } from "node:path";
import * as v from "valibot";
import { readJsonc } from "../../platform/jsonc.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { automationsPath, cmuxActions, cmuxSettingsPath, findCmux, relayRule } from "../../rows/cmux/index.ts";
import { rowSettings } from "../../rows/settings.ts";
import { BUILT_IN } from "../../runtimes/runtimes.ts";
import { userSettingsPath } from "../../settings/settings.ts";
import { binDir } from "../layout.ts";
import { findValue, type WantedValue } from "./merge.ts";
import type { Receipt } from "./receipt.ts";

export type SettingsRequest = { hostAlias?: string; reposDir?: string[]; refresh: boolean };

const Hotkeys = v.object({
  actions: v.record(v.string(), v.fallback(v.object({ shortcut: v.string() }), { shortcut: "" })),
});

/** By file. Each list is made on demand, since making it may read a file that does not parse. */
export function wantedValues(receipt: Receipt, request: SettingsRequest): Map<string, () => WantedValue[]> {
  const { extras } = receipt;
  const { refresh: force } = request;
  const statusLine = { type: "command", command: shellLine([binDir("wt"), "statusline"]) };
  const statusLineValues = (): WantedValue[] =>
    extras.includes("statusline") ? [{ key: ["statusLine"], value: statusLine, force }] : [];
  const statusLineFiles = [...BUILT_IN.values()].flatMap(({ home, statusLineFile }) =>
    statusLineFile ? resolve(home.folder(), statusLineFile) : [],
  );
  return new Map([
    [userSettingsPath(), () => machineSettings(receipt, request)],
    ...statusLineFiles.map((path) => [path, statusLineValues] as const),
    [cmuxSettingsPath(), () => (extras.includes("cmux-config") ? actions(force) : [])],
    [automationsPath(), () => (findCmux() && !request.hostAlias && !rowSettings().host ? relay(force) : [])],
  ]);
}

/** In the user's settings, where `ssh host command` sees them. What an earlier install recorded stays. */
function machineSettings(receipt: Receipt, { hostAlias, reposDir, refresh }: SettingsRequest): WantedValue[] {
  const recorded = receipt.merged[userSettingsPath()]?.values ?? [];
  return Object.entries({ host: hostAlias, repos_dir: reposDir }).flatMap(([name, given]) => {
    const value = given ?? recorded.find(({ key }) => key[0] === name)?.value;
    return value === undefined ? [] : [{ key: [name], value, force: refresh || given !== undefined }];
  });
}

/** A hotkey that one of the user's own actions has is left to that action. */
function actions(force: boolean): WantedValue[] {
  const ours = cmuxActions(binDir("wt"));
  const settings = readJsonc(cmuxSettingsPath());
  const present = Object.entries(v.parse(v.fallback(Hotkeys, { actions: {} }), settings).actions);
  const taken = new Set(present.filter(([id]) => !(id in ours)).map(([, { shortcut }]) => keysOf(shortcut)));
  const values = Object.entries(ours).map(([id, action]) => {
    const fields = Object.entries(action).filter(([name, value]) => name !== "shortcut" || !taken.has(keysOf(value)));
    return { key: ["actions", id], value: Object.fromEntries(fields), force };
  });
  return [formatVersion(cmuxSettingsPath(), "schemaVersion"), ...values];
}

/** The user may have switched the rule off. */
function relay(force: boolean): WantedValue[] {
  const rule = relayRule(binDir("cmux-hook"));
  const place = { key: ["rules", rule.id], inList: true };
  const present = findValue(readJsonc(automationsPath()), place, automationsPath()).value;
  const enabled = v.is(v.object({ enabled: v.boolean() }), present) ? { enabled: present.enabled } : {};
  return [formatVersion(automationsPath(), "version"), { ...place, value: { ...rule, ...enabled }, force }];
}

/** Both of cmux's files need one; a file that has it keeps its own. */
function formatVersion(path: string, name: string): WantedValue {
  return {
    key: [name],
    value: findValue(readJsonc(path), { key: [name] }, path).value ?? 1,
    force: false,
    lasting: true,
  };
}

function keysOf(shortcut: string): string {
  return shortcut.toLowerCase().split("+").sort().join("+");
}
