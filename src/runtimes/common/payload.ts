// What the agent CLIs send to a hook. They add fields freely, so unknown ones pass.
import { fieldsOf, textField } from "../../platform/hook-input.ts";

const EVENT_NAMES = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
  "Notification",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "Interrupt",
  "SessionEnd",
  "WorktreeCreate",
  "WorktreeRemove",
] as const;
export type EventName = (typeof EVENT_NAMES)[number];

export type Payload = {
  hook_event_name: EventName;
  session_id: string;
  cwd: string;
  agent_id?: string;
  source?: string;
  notification_type?: string;
  stop_hook_active: boolean;
  tool_name?: string;
  tool_input: Record<string, unknown>;
  tool_response: Record<string, unknown>;
  name?: string;
  worktree_path?: string;
};

export function checkedPayload(fields: Record<string, unknown>): Payload {
  const text = (key: string): string | undefined => textField(fields, key);
  const event = EVENT_NAMES.find((name) => name === fields.hook_event_name);
  const [id, cwd] = [text("session_id"), text("cwd")];
  if (!event) throw new Error(`The payload's event is unknown: ${JSON.stringify(fields.hook_event_name)}`);
  if (!id || id.length > 200) throw new Error("The payload has no usable session_id.");
  if (!cwd?.startsWith("/") || cwd.length > 4096) throw new Error("The payload has no absolute cwd.");
  return {
    hook_event_name: event,
    session_id: id,
    cwd,
    agent_id: text("agent_id"),
    source: text("source"),
    notification_type: text("notification_type"),
    stop_hook_active: fields.stop_hook_active === true,
    tool_name: text("tool_name"),
    tool_input: fieldsOf(fields.tool_input),
    tool_response: fieldsOf(fields.tool_response),
    name: text("name"),
    worktree_path: text("worktree_path"),
  };
}
