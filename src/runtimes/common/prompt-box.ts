// Reads an agent's prompt box off a pane. Whatever is not recognised, a dialog for one, is not a prompt.

/** `text` is from `capture-pane -e`; the cursor counts from zero. */
export type Screen = { text: string; cursorX: number; cursorY: number };

/** `draft` is what has been typed, from the start of the box to the cursor's line. */
export type Prompt = { draft: string; empty: boolean; busy: boolean };

type Line = { all: string; typed: string };

/** Claude, Codex and Kimi. */
const MARKER = /^(?:❯|›| *│ >)(?:\s|$)/;
const RULE = /^\s*[╭╰]?─{3}/;
const STATUS_LINES = 6;

export function readPrompt({ text, cursorX, cursorY }: Screen): Prompt | null {
  const lines = splitByStyle(text);
  const first = lines.findLastIndex(({ all }, index) => index <= cursorY && (MARKER.test(all) || RULE.test(all)));
  const marker = MARKER.exec(lines[first]?.all ?? "")?.[0];
  if (!marker) return null;
  // Some shells draw Claude's marker too. Codex draws no rules where it can shade the box instead.
  const isEdge = (index: number): boolean => {
    const line = lines[index]?.all ?? "";
    return RULE.test(line) || (marker.startsWith("›") && line.trim() === "");
  };
  if (!isEdge(first - 1) || !isEdge(cursorY + 1)) return null;
  const draft = lines
    .slice(first, cursorY + 1)
    .map(({ typed }) => typed.replace(MARKER, "").replaceAll("│", "").trim())
    .join(" ");
  const around = lines.slice(Math.max(0, first - STATUS_LINES), cursorY + STATUS_LINES);
  return {
    draft,
    empty: draft === "" && cursorX <= marker.trimEnd().length + 1,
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
