// The coordinator's block in the main checkout's AGENTS.md and CLAUDE.md. The rest of each file is the user's.
import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { refused } from "../../platform/errors.ts";
import { readRaw, readTextIfExists, writeAtomic } from "../../platform/files.ts";

const BEGIN = "<!-- MWA:BEGIN -->";
const END = "<!-- MWA:END -->";
const MARKER = /(?<=^\uFEFF?)[ \t]*<!-- *MWA:(BEGIN|END) *-->[ \t]*$/gim;

export function rootDocs(repo: Repo): string[] {
  return ["AGENTS.md", "CLAUDE.md"].map((name) => join(mainCheckout(repo), name));
}

/** Throws unless the block can be written there without harm to the rest. */
export function checkRootDoc(path: string): void {
  withRootBlock(readTextIfExists(path) ?? "", "", path);
}

export function hasRootBlock(path: string): boolean {
  return (readRaw(path) ?? "").search(MARKER) >= 0;
}

export function writeRootBlock(path: string, block: string): void {
  writeAtomic(path, withRootBlock(readRaw(path) ?? "", block, path));
}

/** A file that held nothing else goes too. */
export function removeRootBlock(path: string): void {
  if (!hasRootBlock(path)) return;
  checkRootDoc(path);
  const rest = withRootBlock(readRaw(path) ?? "", null, path);
  if (rest === "" && lstatSync(path).isFile()) rmSync(path);
  else writeAtomic(path, rest);
}

/** `text` with its marked block replaced, added or, for null, removed, in the text's own line ending. */
export function withRootBlock(text: string, block: string | null, source: string): string {
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  const body = block?.replaceAll("<!--", "&lt;!--").trim();
  const marked = `${BEGIN}\n${body}\n${END}`.replace(/\r?\n/g, ending);
  const [begin, end, ...more] = text.matchAll(MARKER);
  if (!begin) {
    const gap = text === "" ? "" : text.endsWith("\n") ? ending : ending + ending;
    return block === null ? text : text + gap + marked + ending;
  }
  if (begin[1]?.toUpperCase() !== "BEGIN" || end?.[1]?.toUpperCase() !== "END" || more.length > 0) {
    throw refused(
      "bad-markers",
      `${source} does not have exactly one ${BEGIN} followed by one ${END}.`,
      "Correct the markers, or delete them.",
    );
  }
  const [before, after] = [text.slice(0, begin.index), text.slice(end.index + end[0].length)];
  return block === null ? before.replace(/(?<=\n)\r?\n$/, "") + after.replace(/^\r?\n/, "") : before + marked + after;
}
