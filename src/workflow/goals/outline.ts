// Tells where the lines of a Markdown file that start with a hash really stand. The parser gives no positions, so each
// such line is tagged with its number, and the tag is looked for in what comes out.
import { failed } from "../../platform/errors.ts";
import { LIMITS } from "../../platform/limits.ts";

/** By line index. A heading is at the top level; a quoted line is in a closed code fence or a comment. */
export type Outline = { headings: Set<number>; quoted: Set<number> };

const TAG = "\uE000";
const END = `${TAG}end`;
const MARKERS = /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$))){1,1000}/;

export function outlineOf(lines: string[], source: string): Outline {
  let count = 0;
  const tagged = lines.map((line, index) => {
    checkNesting(line, index, source);
    const own = line.replaceAll(TAG, "?");
    if (!/^ {0,3}#/.test(line)) return own;
    if (++count > LIMITS.headings)
      throw failed("too-large", `${source} is over the limit of ${LIMITS.headings} headings.`, "Split it.");
    return `${own} ${TAG}${index}`;
  });
  // Links and long runs of backticks take the parser more than linear time, and an entity could spell a tag.
  const markdown = `${tagged
    .join("\n")
    .replace(/[[&]/g, "(")
    .replace(/`{17,}/g, "`".repeat(16))}\n\n${END}`;
  const nothing = (): string => "";
  // A fence or comment that is never closed swallows the rest of the file, which nobody means.
  const quote = (text: string): string => (text.includes(END) ? "" : text.replaceAll(TAG, `${TAG}q`));
  const found = Bun.markdown.render(
    markdown,
    {
      heading: (text) => text.replaceAll(TAG, `${TAG}h`).concat(" "),
      code: quote,
      html: (text) => (text.trimStart().startsWith("<!--") ? quote(text) : ""),
      paragraph: nothing,
      list: nothing,
      blockquote: nothing,
    },
    { tables: false, noHtmlSpans: true },
  );
  const indexes = (kind: "h" | "q"): Set<number> =>
    new Set(found.match(new RegExp(`(?<=${TAG}${kind})\\d+`, "g"))?.map(Number));
  return { headings: indexes("h"), quoted: indexes("q") };
}

function checkNesting(line: string, index: number, source: string): void {
  // Even a line of tabs is too short.
  if (line.length * 4 <= LIMITS.nesting * 2) return;
  const columns = (MARKERS.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
  if (columns <= LIMITS.nesting * 2) return;
  throw failed(
    "too-deep",
    `${source}, line ${index + 1}: lists and quotes are nested past the limit of ${LIMITS.nesting} levels of two columns.`,
    "Flatten them.",
  );
}
