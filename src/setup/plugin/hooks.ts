// Which binary answers which event. Commands are absolute, since a hook's shell may have a bare PATH.

import { toolPath } from "../../platform/paths.ts";
import { shellLine, shellQuote } from "../../platform/shell-quote.ts";
import type { EventName } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { PluginSite } from "./host.ts";

export type Hook = { event: EventName; command: string; timeout: number; matcher?: string };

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
}: PluginSite): Record<"wt" | "guard" | "notify", string> {
  return {
    wt: shellLine([toolPath("wt"), "hook", runtime]),
    guard: shellLine([toolPath("github-guard"), ...guardFlags]),
    notify: `${notifySource ? `AGENT_NOTIFY_SOURCE=${shellQuote(notifySource)} ` : ""}${shellLine([toolPath("agent-notify")])}`,
  };
}

export function pluginHooks(host: PluginSite): Hook[] {
  const { followed, notified } = host.events;
  const { wt, guard, notify } = hookCommands(host);
  const hook = (event: EventName, command: string): Hook => ({ event, command, timeout: TIMEOUTS[event] ?? 15 });
  return [
    ...[...followed, ...notified].map((event) => hook(event, wt)),
    { ...hook("PreToolUse", guard), matcher: Object.keys(dialectOf(host.runtime).shellTools).join("|") },
    ...notified.map((event) => hook(event, notify)),
  ];
}
