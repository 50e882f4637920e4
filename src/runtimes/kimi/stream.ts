// What `kimi --prompt … --output-format stream-json` prints. It reports no usage, and its failures go to stderr.
import * as v from "valibot";
import { describeCall, parseLine, ToolInput } from "../common/lines.ts";
import type { FailureKind, TurnEvent } from "../runtime.ts";

const Call = v.object({ function: v.object({ name: v.string(), arguments: v.string() }) });

const Line = v.variant("role", [
  v.object({ role: v.literal("meta"), type: v.literal("session.resume_hint"), session_id: v.string() }),
  v.object({ role: v.literal("assistant"), content: v.nullish(v.string()), tool_calls: v.nullish(v.array(Call), []) }),
]);

export function readKimiLine(text: string): TurnEvent[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  if (line.role === "meta") return [{ type: "session", id: line.session_id }];
  const events: TurnEvent[] = line.content ? [{ type: "text", text: line.content }] : [];
  for (const { function: call } of line.tool_calls) {
    events.push({ type: "tool", text: describeCall(call.name, parseLine(ToolInput, call.arguments) ?? {}) });
  }
  return events;
}

export function diagnoseKimi(text: string): FailureKind {
  if (/provider\.auth_error|\/login|kimi login/.test(text)) return "no-login";
  if (/rate_limit|\b429\b/.test(text)) return "rate-limit";
  return /session.*not found/i.test(text) ? "unknown-session" : "runtime-error";
}
