// Coppice's part of cmux's two settings files. The installer merges it in and takes it out.
import { join } from "node:path";
import * as v from "valibot";
import { readJsonc } from "../../platform/jsonc.ts";
import { homeDir } from "../../platform/paths.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { validate } from "../../platform/validate.ts";
import { cmux, findCmux } from "./cli.ts";

export const RELAY_RULE = "wt-native-relay";

const Automations = v.optional(v.object({ rules: v.optional(v.array(v.record(v.string(), v.unknown())), []) }), {});

export function automationsPath(): string {
  return join(homeDir(), ".cmuxterm/automations.json");
}

export function cmuxSettingsPath(): string {
  return join(homeDir(), ".config/cmux/cmux.json");
}

/** An entry of `rules` in automations.json. It leaves `enabled` to the user. */
export function relayRule(cmuxHookPath: string): { id: string; [field: string]: unknown } {
  return {
    id: RELAY_RULE,
    when: { event: "notification.created" },
    // Without this cmux fires the rule once a second and drops the rest.
    rate_limit: { interval_seconds: 0.001, maximum: 1024 },
    // biome-ignore lint/suspicious/noThenProperty: cmux names the field
    then: [{ action: "run", command: shellLine([cmuxHookPath, "--event"]), timeout_seconds: 20 }],
  };
}

export function relayRuleState(): "enabled" | "disabled" | "absent" {
  const { rules } = validate(Automations, readJsonc(automationsPath()), automationsPath());
  const rule = rules.find(({ id }) => id === RELAY_RULE);
  return !rule ? "absent" : rule.enabled === false ? "disabled" : "enabled";
}

/** Entries of `actions` in cmux.json, by id. Each one's terminal closes on success, and stays to show an error. */
export function cmuxActions(wtPath: string): Record<string, object> {
  const line = (...args: string[]): string => `${shellLine([wtPath, ...args])} && exit`;
  const inItsOwnRow = (command: string): object => ({
    type: "workspace",
    workspace: { name: "wt", cwd: "~", layout: { pane: { surfaces: [{ type: "terminal", command, focus: true }] } } },
  });
  return {
    "wt-task": { title: "Start or find a task", shortcut: "cmd+ctrl+alt+t", ...inItsOwnRow(line("task")) },
    "wt-driver": { title: "Go to the driver", shortcut: "cmd+ctrl+alt+d", ...inItsOwnRow(line("driver")) },
    "wt-new": {
      title: "New task in this repository",
      shortcut: "cmd+ctrl+alt+n",
      type: "command",
      command: line("new", "--attach"),
      target: "newTabInCurrentPane",
    },
  };
}

/** Makes a running cmux read both files again. False when it could not be told: it reads them when it next starts. */
export async function reloadCmux(): Promise<boolean> {
  if (!findCmux()) return false;
  const results = await Promise.allSettled([cmux(["automation", "reload"]), cmux(["reload-config"])]);
  return results.every(({ status }) => status === "fulfilled");
}
