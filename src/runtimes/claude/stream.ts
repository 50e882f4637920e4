// What `claude -p --output-format stream-json` prints.
import * as v from "valibot";
import { Count, describeCall, parseLine, ToolInput } from "../common/lines.ts";
import type { FailureKind, TurnEvent } from "../runtime.ts";

export const ClaudeTokens = v.pipe(
  v.object({
    input_tokens: Count,
    cache_creation_input_tokens: Count,
    cache_read_input_tokens: Count,
    output_tokens: Count,
  }),
  v.transform(
    ({ input_tokens, cache_creation_input_tokens: written, cache_read_input_tokens: read, output_tokens }) => ({
      input_tokens: input_tokens + written + read,
      cached_input_tokens: read,
      output_tokens,
    }),
  ),
);

const Block = v.object({
  type: v.string(),
  text: v.optional(v.string()),
  name: v.optional(v.string()),
  input: ToolInput,
});

const Result = v.object({
  type: v.literal("result"),
  is_error: v.boolean(),
  result: v.nullish(v.string()),
  errors: v.nullish(v.array(v.string()), []),
  api_error_status: v.nullish(v.number()),
  total_cost_usd: v.nullish(v.number(), null),
  usage: ClaudeTokens,
  permission_denials: v.nullish(v.array(v.object({ tool_name: v.string(), tool_input: ToolInput })), []),
});

const Line = v.variant("type", [
  v.object({ type: v.literal("system"), subtype: v.literal("init"), session_id: v.string() }),
  v.object({
    type: v.literal("assistant"),
    // A subagent's messages name the call that started it, and are not the answer.
    parent_tool_use_id: v.optional(v.null()),
    message: v.object({ content: v.array(Block) }),
  }),
  Result,
]);

export function readClaudeLine(text: string): TurnEvent[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  if (line.type === "system") return [{ type: "session", id: line.session_id }];
  if (line.type === "result") return readResult(line);
  return line.message.content.flatMap(({ type, text = "", name = "", input }): TurnEvent[] => {
    if (type === "tool_use") return [{ type: "tool", text: describeCall(name, input) }];
    return type === "text" ? [{ type: "text", text }] : [];
  });
}

function readResult(result: v.InferOutput<typeof Result>): TurnEvent[] {
  const events: TurnEvent[] = [{ type: "usage", usage: { ...result.usage, cost_usd: result.total_cost_usd } }];
  for (const { tool_name, tool_input } of result.permission_denials) {
    events.push({ type: "denied", text: describeCall(tool_name, tool_input) });
  }
  // `subtype` says "success" even after an API error.
  const text = result.result ?? result.errors.join(" ");
  if (result.is_error) events.push({ type: "failure", kind: diagnoseClaude(text, result.api_error_status), text });
  return events;
}

export function diagnoseClaude(text: string, status?: number | null): FailureKind {
  if (status === 401 || text.startsWith("Not logged in")) return "no-login";
  if (status === 429 || status === 529) return "rate-limit";
  return text.includes("No conversation found") ? "unknown-session" : "runtime-error";
}
