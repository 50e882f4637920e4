// What a line of Claude Code's transcript says about its turns.

import { join } from "node:path";
import * as v from "valibot";
import { listFolder } from "../../platform/files.ts";
import { Content, parseLine } from "../common/lines.ts";
import type { Entry } from "../runtime.ts";
import { ClaudeTokens } from "./stream.ts";

const timestamp = v.string();

const User = v.object({
  type: v.literal("user"),
  timestamp,
  promptId: v.string(),
  isMeta: v.optional(v.boolean()),
  isCompactSummary: v.optional(v.boolean()),
  turnPosition: v.optional(v.unknown()),
  message: v.object({ content: Content }),
});

const Assistant = v.object({
  type: v.literal("assistant"),
  timestamp,
  isApiErrorMessage: v.optional(v.boolean()),
  message: v.object({
    id: v.string(),
    model: v.string(),
    content: Content,
    stop_reason: v.nullish(v.string()),
    usage: ClaudeTokens,
  }),
});

const Line = v.variant("type", [
  User,
  Assistant,
  // Written once every Stop hook has let the turn end.
  v.object({ type: v.literal("system"), subtype: v.literal("turn_duration"), timestamp }),
  // A prompt that joined a turn under way.
  v.object({
    type: v.literal("attachment"),
    timestamp,
    attachment: v.object({ type: v.literal("queued_command"), prompt: Content }),
  }),
  v.object({ type: v.literal("cost-state"), totalCostUSD: v.number() }),
]);

/** A command to the CLI itself, and its output. */
const LOCAL = /^<(command-name|local-command|bash-)/;

export function readClaudeEntries(text: string): Entry[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  if (line.type === "cost-state") return [{ type: "cost", total: line.totalCostUSD }];
  if (line.type === "system") return [{ type: "end", at: line.timestamp, outcome: "finished" }];
  if (line.type === "attachment") return [{ type: "prompt", at: line.timestamp, text: line.attachment.prompt }];
  return line.type === "user" ? readUser(line) : readAssistant(line);
}

export function subagentTranscripts(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ""), "subagents");
  return listFolder(folder).flatMap((name) => (name.endsWith(".jsonl") ? join(folder, name) : []));
}

function readUser({ timestamp: at, promptId: key, message, ...row }: v.InferOutput<typeof User>): Entry[] {
  const text = message.content;
  if (!row.turnPosition) {
    if (text.startsWith("[Request interrupted by user")) return [{ type: "end", at, outcome: "interrupted" }];
    if (text === "" || row.isMeta || row.isCompactSummary || LOCAL.test(text)) return [];
  }
  return [
    { type: "begin", at, key },
    { type: "prompt", at, text: text.replace(/<\/?pasted_content\b[^>]*>/g, "").trim() },
  ];
}

function readAssistant({ timestamp: at, isApiErrorMessage, message }: v.InferOutput<typeof Assistant>): Entry[] {
  const { id, model, content: text, stop_reason, usage } = message;
  if (isApiErrorMessage) return [{ type: "end", at, outcome: "failed", text }];
  if (model === "<synthetic>") return [];
  return [
    { type: "tokens", at, id, tokens: usage },
    { type: "reply", at, id, text, isFinal: stop_reason === "end_turn" },
  ];
}
