// What a line of Kimi's `wire.jsonl` says about its turns.

import * as v from "valibot";
import { Content, Count, parseLine } from "../common/lines.ts";
import type { Entry } from "../runtime.ts";

const time = v.number();

const Step = v.variant("type", [
  v.object({
    type: v.literal("content.part"),
    stepUuid: v.string(),
    part: v.object({ type: v.literal("text"), text: v.string() }),
  }),
  v.object({
    type: v.literal("step.end"),
    uuid: v.string(),
    usage: v.object({ inputOther: Count, output: Count, inputCacheRead: Count, inputCacheCreation: Count }),
  }),
]);

const Line = v.variant("type", [
  v.object({ type: v.picklist(["turn.prompt", "turn.steer"]), time, input: Content }),
  v.object({ type: v.literal("context.append_loop_event"), time, event: Step }),
  v.object({
    type: v.literal("turn.ended"),
    time,
    reason: v.string(),
    error: v.optional(v.object({ message: v.string() })),
  }),
]);

export function readKimiEntries(text: string): Entry[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  const at = new Date(line.time).toISOString();
  if (line.type === "turn.ended") {
    const outcome = line.reason === "completed" ? "finished" : line.reason === "cancelled" ? "interrupted" : "failed";
    return [{ type: "end", at, outcome, text: line.error?.message }];
  }
  if (line.type !== "context.append_loop_event") {
    const prompt: Entry = { type: "prompt", at, text: line.input };
    return line.type === "turn.prompt" ? [{ type: "begin", at, key: at }, prompt] : [prompt];
  }
  const { event } = line;
  if (event.type === "content.part")
    return [{ type: "reply", at, id: event.stepUuid, text: event.part.text, isFinal: false }];
  const { inputOther, inputCacheRead, inputCacheCreation, output } = event.usage;
  const input_tokens = inputOther + inputCacheRead + inputCacheCreation;
  return [
    {
      type: "tokens",
      at,
      id: event.uuid,
      tokens: { input_tokens, cached_input_tokens: inputCacheRead, output_tokens: output },
    },
  ];
}
