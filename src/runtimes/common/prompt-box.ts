// Reads an agent's prompt box off a terminal. Whatever is not recognised, a dialog for one, is not a prompt.

import type { Screen } from "../../platform/terminal.ts";
import type { Prompt } from "../runtime.ts";

type Line = { all: string; typed: string };

/** `marker` begins the box's first line. A `shaded` box may have blank lines for edges, in place of rules. */
type Box = { marker: RegExp; shaded?: boolean };

const RULE = /^\s*[╭╰]?─{3}/;
const STATUS_LINES = 6;

export function readPromptBox({ text, cursor }: Screen, box: Box): Prompt | null {
  if (!cursor) return null;

  const lines = splitByStyle(text);
  const first = lines.findLastIndex(({ all }, index) => index <= cursor.y && (box.marker.test(all) || RULE.test(all)));
  const marker = box.marker.exec(lines[first]?.all ?? "")?.[0];
  if (!marker) return null;
  // Some shells draw such a marker too.
  const isEdge = (index: number): boolean => {
    const line = lines[index]?.all ?? "";
    return RULE.test(line) || (box.shaded === true && line.trim() === "");
  };
  if (!isEdge(first - 1) || !isEdge(cursor.y + 1)) return null;
  const draft = lines
    .slice(first, cursor.y + 1)
    .map(({ typed }) => typed.replace(box.marker, "").replaceAll("│", "").trim())
    .join(" ");
  const around = lines.slice(Math.max(0, first - STATUS_LINES), cursor.y + STATUS_LINES);
  return {
    draft,
    empty: draft === "" && cursor.x <= marker.trimEnd().length + 1,
    busy: around.some(({ all }) => /\besc to interrupt\b/i.test(all)),
  };
}

/** A placeholder is dim, but for its first letter, which may be drawn as the cursor. `typed` leaves it out. */
function splitByStyle(text: string): Line[] {
  let dim = false;
  let inverse = false;
  return text.split("\n").map((source) => {
    const line: Line = { all: "", typed: "" };
    let underCursor = "";
    for (const [index, piece] of source.split("\x1b[").entries()) {
      const codes = index > 0 ? (/^[\d;:]*m/.exec(piece)?.[0] ?? "") : "";
      // A colour's numbers are not styles.
      for (const code of codes.replace(/\b[345]8;(5;\d+|2;\d+;\d+;\d+)/g, "").match(/[\d:]+|^m/g) ?? []) {
        if (code === "0" || code === "m") [dim, inverse] = [false, false];
        else if (code === "2" || code === "22") dim = code === "2";
        else if (code === "7" || code === "27") inverse = code === "7";
      }
      const shown = piece.slice(codes.length);
      if (shown === "") continue;
      line.all += shown;
      if (!dim) line.typed += underCursor + (inverse ? "" : shown);
      underCursor = inverse && !dim ? shown : "";
    }
    return { all: line.all, typed: line.typed + underCursor };
  });
}
