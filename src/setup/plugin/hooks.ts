// Which binary answers which event. Commands are absolute, since a hook's shell may have a bare PATH.
import { toolPath } from "../../platform/paths.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import type { EventName } from "../../runtimes/common/payload.ts";
import type { PluginRuntime } from "./host.ts";

export type Hook = { event: EventName; command: string; timeout: number; matcher?: string };

const NOTIFIED: Record<PluginRuntime, EventName[]> = {
  claude: ["UserPromptSubmit", "PermissionRequest", "Notification", "Stop", "StopFailure", "SessionEnd"],
  codex: ["UserPromptSubmit", "PermissionRequest", "Stop", "Interrupt", "SessionEnd"],
};
const FOLLOWED: Record<PluginRuntime, EventName[]> = {
  claude: [
    "SessionStart",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    "WorktreeCreate",
    "WorktreeRemove",
  ],
  codex: ["SessionStart", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop"],
};

/** Making a worktree may run the repo's set-up script. Codex allows 3 s on its way out. */
const TIMEOUTS: Partial<Record<EventName, number>> = {
  WorktreeCreate: 600,
  WorktreeRemove: 600,
  Interrupt: 3,
  SessionEnd: 3,
};

export function hookCommands(runtime: PluginRuntime): Record<"wt" | "guard" | "notify", string> {
  const isCodex = runtime === "codex";
  return {
    wt: shellLine([toolPath("wt"), "hook", runtime]),
    guard: shellLine([toolPath("github-guard"), ...(isCodex ? ["--codex"] : [])]),
    notify: `${isCodex ? "AGENT_NOTIFY_SOURCE=Codex " : ""}${shellLine([toolPath("agent-notify")])}`,
  };
}

export function pluginHooks(runtime: PluginRuntime): Hook[] {
  const { wt, guard, notify } = hookCommands(runtime);
  const hook = (event: EventName, command: string): Hook => ({ event, command, timeout: TIMEOUTS[event] ?? 15 });
  return [
    ...[...FOLLOWED[runtime], ...NOTIFIED[runtime]].map((event) => hook(event, wt)),
    { ...hook("PreToolUse", guard), matcher: "Bash" },
    ...NOTIFIED[runtime].map((event) => hook(event, notify)),
  ];
}
