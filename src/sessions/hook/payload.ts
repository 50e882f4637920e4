// What the agent CLIs send to a hook. They add fields freely, so unknown ones pass.
import * as v from "valibot";
import { validate } from "../../platform/validate.ts";

export const EVENT_NAMES = [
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

const text = v.nullish(v.string());
/** A tool's own data may have any shape. */
const fields = v.fallback(v.record(v.string(), v.unknown()), {});

const Payload = v.object({
  hook_event_name: v.picklist(EVENT_NAMES),
  session_id: v.pipe(v.string(), v.nonEmpty(), v.maxLength(200)),
  cwd: v.pipe(v.string(), v.startsWith("/"), v.maxLength(4096)),
  agent_id: text,
  source: text,
  notification_type: text,
  stop_hook_active: v.nullish(v.boolean()),
  tool_name: text,
  tool_input: fields,
  tool_response: fields,
  name: text,
  worktree_path: text,
});
export type Payload = v.InferOutput<typeof Payload>;

export function parsePayload(json: string): Payload {
  return validate(Payload, JSON.parse(json), "The payload");
}

export function textField(record: Record<string, unknown>, key: string): string | undefined {
  const value = record[key];
  return typeof value === "string" ? value : undefined;
}
