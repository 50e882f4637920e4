// What a line of Codex's rollout says about its turns.

import * as v from "valibot";
import { Content, causeInAnswer, parseLine } from "../common/lines.ts";
import type { Entry } from "../runtime.ts";
import { CodexTokens } from "./stream.ts";

const Event = v.variant("type", [
  v.object({ type: v.literal("task_started"), turn_id: v.string() }),
  v.object({ type: v.literal("item_completed"), item: v.object({ type: v.literal("UserMessage"), content: Content }) }),
  v.object({
    type: v.literal("task_complete"),
    last_agent_message: v.nullish(v.string()),
    error: v.nullish(v.object({ message: v.string() })),
  }),
  v.object({ type: v.literal("turn_aborted") }),
]);

const Line = v.variant("type", [
  v.object({ type: v.literal("event_msg"), timestamp: v.string(), payload: Event }),
  v.object({
    type: v.literal("token_usage_record"),
    timestamp: v.string(),
    payload: v.object({ response_id: v.string(), usage: CodexTokens }),
  }),
]);

export function readCodexEntries(text: string): Entry[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  const at = line.timestamp;
  if (line.type === "token_usage_record")
    return [{ type: "tokens", at, id: line.payload.response_id, tokens: line.payload.usage }];
  const event = line.payload;
  if (event.type === "task_started") return [{ type: "begin", at, key: event.turn_id }];
  if (event.type === "item_completed") return [{ type: "prompt", at, text: event.item.content }];
  if (event.type === "turn_aborted") return [{ type: "end", at, outcome: "interrupted" }];
  if (!event.error) return [{ type: "end", at, outcome: "finished", text: event.last_agent_message ?? undefined }];
  const { message } = event.error;
  return [{ type: "end", at, outcome: "failed", text: causeInAnswer(message) ?? message }];
}
