import { shellQuote } from "../../platform/shell-quote.ts";

export type Placeholders = Record<"repo" | "agent" | "recipient" | "worktree", string>;

/** Fills `{agent}` and its kin in a shell line. Each value stays text, even where the line has put it in quotes. */
export function fillPlaceholders(line: string, values: Placeholders): string {
  const known = new Map(Object.entries(values));
  let quote = "";
  return line.replace(/\\[\\"]|\\?'|"|(?<!\$)\{(\w+)\}/g, (token, name: string | undefined) => {
    const value = known.get(name ?? "");
    if (value !== undefined) return quote + shellQuote(value) + quote;
    // Inside single quotes a backslash is an ordinary character.
    const mark = quote === "'" ? token.slice(-1) : token;
    if (mark === quote) quote = "";
    else if (quote === "" && (mark === "'" || mark === '"')) quote = mark;
    return token;
  });
}
