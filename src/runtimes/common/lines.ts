// The agent CLIs write one JSON value to a line. A line of another shape is skipped: newer releases add kinds.

import { readFileSync } from "node:fs";
import * as v from "valibot";
import { readRaw } from "../../platform/files.ts";
import { firstLine } from "../../platform/text.ts";
import type { Entry, Usage } from "../runtime.ts";
import { sumTokens } from "../runtime.ts";

export function parseLine<Schema extends v.GenericSchema>(schema: Schema, line: string): v.InferOutput<Schema> | null {
  if (!line.startsWith("{")) return null;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), line);
  return parsed.success ? parsed.output : null;
}

export function readJsonLines<Schema extends v.GenericSchema>(schema: Schema, path: string): v.InferOutput<Schema>[] {
  return (readRaw(path) ?? "").split("\n").flatMap((line) => parseLine(schema, line) ?? []);
}

/** A file's lines from the last that holds `marker`. A transcript can be very large, so no earlier one is decoded. */
export function linesFromLast(path: string | undefined, marker: string): string[] {
  const bytes = path === undefined ? Buffer.alloc(0) : readFileSync(path);
  const at = bytes.lastIndexOf(marker);
  return at < 0 ? [] : bytes.toString("utf8", bytes.lastIndexOf("\n", at) + 1).split("\n");
}

export function readLastLine<Schema extends v.GenericSchema>(
  schema: Schema,
  path: string | undefined,
  marker: string,
): v.InferOutput<Schema> | null {
  return parseLine(schema, linesFromLast(path, marker)[0] ?? "");
}

/** What all the responses in a transcript have used. */
export function usageIn(path: string | undefined, read: (line: string) => Entry[]): Usage | null {
  const entries = ((path && readRaw(path)) || "").split("\n").flatMap(read);
  const counts = new Map(
    entries.flatMap((entry) => (entry.type === "tokens" ? [[entry.id, entry.tokens] as const] : [])),
  );
  const tokens = sumTokens([...counts.values()]);
  return tokens && { ...tokens, cost_usd: null };
}

/** The text of a message, which is a string or a list of parts. */
export const Content = v.union([
  v.string(),
  v.pipe(
    v.array(v.object({ text: v.optional(v.string()) })),
    v.transform((parts) => parts.flatMap(({ text }) => text ?? []).join("\n")),
  ),
]);

/** The arguments that say most about a tool call, by the names that the CLIs give them. */
export const ToolInput = v.fallback(
  v.partial(
    v.object({
      command: v.string(),
      file_path: v.string(),
      filePath: v.string(),
      path: v.string(),
      pattern: v.string(),
    }),
  ),
  {},
);

/** "Bash: bun test". */
export function describeCall(tool: string, input: v.InferOutput<typeof ToolInput>): string {
  const subject = firstLine(
    input.command ?? input.file_path ?? input.filePath ?? input.pattern ?? input.path ?? "",
  ).slice(0, 200);
  return subject ? `${tool}: ${subject}` : tool;
}

/** A number of tokens that may be left out. */
export const Count = v.nullish(v.number(), 0);

const ApiError = v.object({ error: v.object({ message: v.string() }) });

/** The cause in a model server's whole answer; undefined for any other text. */
export function causeInAnswer(answer: string): string | undefined {
  return parseLine(ApiError, answer)?.error.message;
}
