// jsonc-parser's own removal takes neighbouring comments with it, and breaks the JSON when the entry is the last of a
// one-line array, or the only one and followed by a comma.
import { createScanner, findNodeAtLocation, type JSONPath, parseTree } from "jsonc-parser/lib/esm/main.js";

/** The text without one property or item and its comma. Unchanged when there is nothing at the path. */
export function withoutEntry(text: string, path: JSONPath): string {
  const root = parseTree(text);
  const value = root && findNodeAtLocation(root, path);
  const entry = value?.parent?.type === "property" ? value.parent : value;
  const siblings = entry?.parent?.children;
  if (!entry || !siblings) return text;
  const end = entry.offset + entry.length;
  const previous = siblings[siblings.indexOf(entry) - 1];
  const ownComma = commaAfter(text, end);
  const earlierComma = ownComma === null && previous ? commaAfter(text, previous.offset + previous.length) : null;
  const before = withoutCharacter(text, earlierComma).slice(0, entry.offset - (earlierComma === null ? 0 : 1));
  const after = withoutCharacter(text, ownComma).slice(end);

  const opening = (entry.parent?.offset ?? 0) + 1;
  if (before.slice(opening).trim() === "" && /^\s*[\]}]/.test(after)) return before.trimEnd() + after.trimStart();
  // The line break before the entry may be what ends a comment, so it goes only if another follows.
  return /^[ \t]*[\r\n]/.test(after) ? before.trimEnd() + after : before + after.replace(/^[ \t]+/, "");
}

function commaAfter(text: string, offset: number): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
}

function withoutCharacter(text: string, offset: number | null): string {
  return offset === null ? text : text.slice(0, offset) + text.slice(offset + 1);
}
