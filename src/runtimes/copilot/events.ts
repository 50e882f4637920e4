// Copilot's events: it stores them as a session's transcript, and prints them with `--output-format json`.

import * as v from "valibot";
import { Count, describeCall, parseLine, ToolInput } from "../common/lines.ts";
import type { Entry, FailureKind, TurnEvent } from "../runtime.ts";

function event<const Type extends string, const Data extends v.ObjectEntries>(
  type: Type,
  data: Data,
): v.ObjectSchema<
  typeof COMMON & { type: v.LiteralSchema<Type, undefined>; data: v.ObjectSchema<Data, undefined> },
  undefined
> {
  return v.object({ ...COMMON, type: v.literal(type), data: v.object(data) });
}

/** A subagent's events name it. */
const COMMON = { id: v.string(), timestamp: v.string(), agentId: v.optional(v.string()) };

const Line = v.variant("type", [
  event("user.message", { content: v.string(), delivery: v.optional(v.string()) }),
  event("assistant.message", { content: v.string(), toolRequests: v.optional(v.array(v.unknown()), []) }),
  event("session.usage_record", {
    usage: v.object({ inputTokens: Count, outputTokens: Count, cacheReadTokens: Count }),
  }),
  event("tool.execution_start", { toolName: v.string(), arguments: ToolInput }),
  event("tool.execution_complete", { error: v.object({ code: v.literal("denied"), message: v.string() }) }),
  event("session.error", { message: v.string(), statusCode: v.optional(v.number()) }),
  event("abort", {}),
]);
const Result = v.object({ type: v.literal("result"), sessionId: v.string() });

export function readCopilotEntries(text: string): Entry[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  const { id, timestamp: at } = line;
  if (line.type === "session.usage_record") {
    const { inputTokens, cacheReadTokens, outputTokens } = line.data.usage;
    return [
      {
        type: "tokens",
        at,
        id,
        tokens: { input_tokens: inputTokens, cached_input_tokens: cacheReadTokens, output_tokens: outputTokens },
      },
    ];
  }
  if (line.agentId) return [];
  if (line.type === "abort") return [{ type: "end", at, outcome: "interrupted" }];
  if (line.type === "session.error") return [{ type: "end", at, outcome: "failed", text: line.data.message }];
  if (line.type === "assistant.message")
    return [{ type: "reply", at, id, text: line.data.content, isFinal: line.data.toolRequests.length === 0 }];
  if (line.type !== "user.message") return [];
  const prompt: Entry = { type: "prompt", at, text: line.data.content };
  return line.data.delivery === "steering" ? [prompt] : [{ type: "begin", at, key: id }, prompt];
}

export function readCopilotLine(text: string): TurnEvent[] {
  const line = parseLine(Line, text);
  if (!line) {
    const id = parseLine(Result, text)?.sessionId;
    return id ? [{ type: "session", id }] : [];
  }
  if (line.type === "tool.execution_complete")
    return [{ type: "denied", text: line.data.error.message.replace(/\. .*/s, "") }];
  if (line.agentId) return [];
  if (line.type === "tool.execution_start")
    return [{ type: "tool", text: describeCall(line.data.toolName, line.data.arguments) }];
  if (line.type === "assistant.message") return line.data.content ? [{ type: "text", text: line.data.content }] : [];
  if (line.type !== "session.error") return [];
  return [{ type: "failure", kind: diagnoseCopilot(line.data.message, line.data.statusCode), text: line.data.message }];
}

export function diagnoseCopilot(text: string, status?: number): FailureKind {
  if (status === 401 || text.includes("No authentication information")) return "no-login";
  if (status === 429 || /rate limit/i.test(text)) return "rate-limit";
  return text.includes("To resume by session") ? "unknown-session" : "runtime-error";
}
