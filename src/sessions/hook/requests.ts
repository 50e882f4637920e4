// The permission requests that a session has open.

import { basename } from "node:path";
import type { PermissionRequest } from "../../model/sessions.ts";
import type { Payload, ToolCall } from "../../runtimes/dialect.ts";

/** The newest comes first. No hook reports an answer, so one goes when its call ends, or the turn does. */
export function nextRequests(open: PermissionRequest[], payload: Payload, call: ToolCall | null): PermissionRequest[] {
  const { hook_event_name: name, agent_id: subagent } = payload;
  if (name === "PermissionRequest" && call) {
    const id = crypto.randomUUID().slice(0, 8);
    const asked = describe(payload, call);
    return [{ id, ...asked }, ...open.filter(({ text }) => text !== asked.text)];
  }
  if (call) return name === "PreToolUse" ? open : open.filter(({ text }) => text !== describe(payload, call).text);
  return subagent || name === "Notification" || payload.source === "compact" ? open : [];
}

function describe({ tool_name: tool = "", tool_input: input }: Payload, call: ToolCall): Omit<PermissionRequest, "id"> {
  const subject =
    call.kind === "shell" ? call.command : call.kind === "edit" ? call.paths.join(", ") : JSON.stringify(input);
  const sign = call.kind === "shell" ? subject : call.kind === "edit" ? basename(call.paths[0] ?? "") : "";
  // Never cut: a person allows all of it.
  return { text: `${tool}: ${subject}`, sign };
}
