// Reads an agent's prompt box off a terminal. Whatever is not recognised, a dialog for one, is not a prompt.

import type { Screen } from "../../platform/terminal.ts";
import type { Prompt } from "../runtime.ts";

type Line = { all: string; typed: string };

/** `marker` begins the box's first line. A `shaded` box may have blank lines for edges, in place of rules. */
type Box = { marker: RegExp; shaded?: boolean };

export const MENU_FOOTER = /\b(enter|esc) (to )?(confirm|continue|select|submit|cancel)\b/i;
export const RULE = /^\s*[╭╰]?─{3}/;
const STATUS_LINES = 6;
const BUSY = /\besc to interrupt\b|^ \S Working\b.* esc\b/i;
const EMPTY_HINT = /\? for shortcuts|← for agents/;

export function readPromptBox({ text, cursor }: Screen, box: Box): Prompt | null {
  if (!cursor) return readPlainBox(text, box);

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
  // A menu marks its choice in the same way, and leaves the cursor wherever it drew last.
  if (!RULE.test(lines[first - 1]?.all ?? "") && lines.slice(first + 1).some(({ all }) => MENU_FOOTER.test(all)))
    return null;
  const draft = lines
    .slice(first, cursor.y + 1)
    .map(({ typed }) => typed.replace(box.marker, "").replaceAll("│", "").trim())
    .join(" ");
  const around = lines.slice(Math.max(0, first - STATUS_LINES), cursor.y + STATUS_LINES);
  return {
    draft,
    empty: draft === "" && cursor.x <= marker.trimEnd().length + 1,
    busy: around.some(({ all }) => BUSY.test(all)),
  };
}

/** With no styles a placeholder looks like a draft, and only the hints under the box tell that it is empty. */
function readPlainBox(text: string, { marker }: Box): Prompt | null {
  const lines = text.trimEnd().split("\n");
  const below = lines.findLastIndex((line) => RULE.test(line));
  const first = lines.findLastIndex((line, index) => index < below && RULE.test(line)) + 1;
  if (first === 0 || !marker.test(lines[first] ?? "") || lines.length - below > STATUS_LINES) return null;
  const shown = lines
    .slice(first, below)
    .map((line) => line.replace(marker, "").replaceAll("│", "").trim())
    .join(" ");
  const empty = shown === "" || lines.slice(below).some((line) => EMPTY_HINT.test(line));
  const busy = lines.slice(Math.max(0, first - STATUS_LINES)).some((line) => BUSY.test(line));
  return { draft: empty ? "" : shown, empty, busy };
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
