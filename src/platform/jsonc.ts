import {
  applyEdits,
  type JSONPath,
  modify,
  type ParseError,
  parse,
  printParseErrorCode,
  visit,
} from "jsonc-parser/lib/esm/main.js";
import { failed } from "./errors.ts";
import { readRaw, readTextIfExists, writeAtomic } from "./files.ts";
import { withoutEntry } from "./jsonc-removal.ts";
import { LIMITS } from "./limits.ts";

/** `value: undefined` deletes. With `insert`, the last part of the path is an array index; -1 appends. */
export type JsonEdit = { path: JSONPath; value: unknown; insert?: boolean };

/** Parses JSON with comments and trailing commas; undefined for a file with no value. Errors give line and column. */
export function parseJsonc(text: string, source: string): unknown {
  checkNesting(text, source);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return value;
  const lines = text.slice(0, error.offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  throw failed(
    "bad-json",
    `${source} is not valid JSON at ${place}: ${cause}.`,
    "Correct it and run the command again.",
  );
}

/** The parser, and whatever walks its result, would run out of stack. */
function checkNesting(text: string, source: string): void {
  let depth = 0;
  const enter = (): void => {
    if (++depth <= LIMITS.nesting) return;
    throw failed("too-deep", `${source} is nested past the limit of ${LIMITS.nesting} levels.`, "Flatten it.");
  };
  const leave = (): void => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}

/** Undefined when the file is absent or empty. */
export function readJsonc(path: string): unknown {
  return parseJsonc(readTextIfExists(path) ?? "", path);
}

/** Edits a user's file in place, keeping its comments, BOM and line endings. One that does not parse is left alone. */
export function editJsonc(path: string, edits: JsonEdit[]): boolean {
  const original = readTextIfExists(path) ?? "";
  parseJsonc(original, path);
  const text = editedJsonc(original, edits);
  if (text === editedJsonc(original, [])) return false;
  writeAtomic(path, (readRaw(path)?.startsWith("\uFEFF") ? "\uFEFF" : "") + text);
  return true;
}

/** The same on a text that parses. A blank one counts as an empty object. */
export function editedJsonc(original: string, edits: JsonEdit[]): string {
  const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  let text = original.trim() === "" ? "{}\n" : original;
  for (const { path, value, insert } of edits) {
    if (value === undefined) text = withoutEntry(text, path);
    else text = applyEdits(text, modify(text, path, value, { formattingOptions, isArrayInsertion: insert }));
  }
  return text;
}
