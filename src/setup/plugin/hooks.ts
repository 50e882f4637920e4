// Which binary answers which event. Commands are absolute, since a hook's shell may have a bare PATH.

import { toolPath } from "../../platform/paths.ts";
import { shellLine, shellQuote } from "../../platform/shell-quote.ts";
import type { EventName } from "../../runtimes/dialect.ts";
import type { Hook } from "../../runtimes/plugin-host.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { PluginSite } from "./host.ts";

/** What the commands depend on. `notifyFlags` tell `agent-notify` the dialect, where that is not its default. */
export type Hooked = Pick<PluginSite, "runtime" | "events" | "guardFlags" | "notifySource"> & {
  notifyFlags?: string[];
};

/** Making a worktree may run the repo's set-up script. Codex allows 3 s on its way out. */
const TIMEOUTS: Partial<Record<EventName, number>> = {
  WorktreeCreate: 600,
  WorktreeRemove: 600,
  Interrupt: 3,
  SessionEnd: 3,
};

export function hookCommands({
  runtime,
  guardFlags = [],
  notifySource,
  notifyFlags = [],
}: Hooked): Record<"wt" | "guard" | "notify", string> {
  return {
    wt: shellLine([toolPath("wt"), "hook", runtime]),
    guard: shellLine([toolPath("github-guard"), ...guardFlags]),
    notify: `${notifySource ? `AGENT_NOTIFY_SOURCE=${shellQuote(notifySource)} ` : ""}${shellLine([toolPath("agent-notify"), ...notifyFlags])}`,
  };
}

export function pluginHooks(host: Hooked): Hook[] {
  const { followed, notified } = host.events;
  const { wt, guard, notify } = hookCommands(host);
  const hook = (event: EventName, command: string): Hook => ({ event, command, timeout: TIMEOUTS[event] ?? 15 });
  return [
    ...[...followed, ...notified].map((event) => hook(event, wt)),
    { ...hook("PreToolUse", guard), matcher: Object.keys(dialectOf(host.runtime).shellTools).join("|") },
    ...notified.map((event) => hook(event, notify)),
  ];
}
