// The managed blocks of an ssh config, as pure edits of its text.
//
// - A new block goes first, because ssh keeps the first value that it reads for each option.
// - A comment closes no section, so a block ends with `Host *`: what follows applies to every host again.
// - `withoutBlock` undoes `withBlock` exactly. A blank line after a block stands for "the file existed".
import { refused, usage } from "../../platform/errors.ts";
import { describeWorkspace, type Workspace } from "../arm/workspaces.ts";
import { type Endpoint, SSH_PORT } from "../endpoint.ts";

const OPEN = "# >>> azml-ssh-host";
const CLOSE = "# <<< azml-ssh-host";
const EVERY_HOST = "Host *";
const SECTION = /^[ \t]*(host|match)[ \t=]/i;
const DIRECTIVE = /^[ \t]*[^#\s]/;
const BLANK = /^\r?\n$/;

/** Line indexes of a block's two markers. */
type Span = { open: number; close: number };

/** `identity` is a path as ssh should see it. */
export function renderBlock(name: string, place: Workspace, endpoint: Endpoint, identity: string): string[] {
  return [
    `${OPEN} ${name}`,
    `# Azure ML ${describeWorkspace(place)}. azml-ssh-host rewrites this block.`,
    `Host ${name}`,
    `  HostName ${endpoint.address}`,
    `  Port ${endpoint.port}`,
    `  User ${endpoint.user}`,
    `  IdentityFile ${quotePath(identity)}`,
    "  IdentitiesOnly yes",
    "  ServerAliveInterval 30",
    "  ServerAliveCountMax 6",
    "  AddKeysToAgent yes",
    EVERY_HOST,
    `${CLOSE} ${name}`,
  ];
}

export function hasBlock(text: string | null, name: string): boolean {
  return findBlocks(splitLines(text), name).length > 0;
}

/** Where a block points. A hand may have deleted either line. */
export function blockAddress(text: string | null, name: string): { address: string | null; port: number } {
  const lines = splitLines(text);
  const body = findBlocks(lines, name)
    .flatMap(({ open, close }) => lines.slice(open, close))
    .join("");
  return {
    address: /^\s*HostName[ \t=]+(\S+)/im.exec(body)?.[1] ?? null,
    port: Number(/^\s*Port[ \t=]+(\d+)/im.exec(body)?.[1] ?? SSH_PORT),
  };
}

/** Replaces the block where it stands, dropping any copies, or else adds it. Null is a file that does not exist. */
export function withBlock(text: string | null, name: string, block: string[]): string {
  const lines = splitLines(text);
  const ending = lines[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const written = block.map((line) => line + ending);
  const [first, ...copies] = findBlocks(lines, name);
  if (!first) return written.join("") + (text === null ? "" : ending + text);
  return copies
    .reduceRight(cut, lines)
    .toSpliced(first.open, first.close - first.open + 1, ...written)
    .join("");
}

/** Null when the file was made for the block. */
export function withoutBlock(text: string, name: string): string | null {
  const lines = splitLines(text);
  const blocks = findBlocks(lines, name);
  if (blocks[0]?.open === 0 && blocks[0].close === lines.length - 1) return null;
  return blocks.reduceRight(cut, lines).join("");
}

/** Takes out a block and the blank line that sets it apart. */
function cut(lines: string[], { open, close }: Span): string[] {
  const [before, after] = [lines.slice(0, open), lines.slice(close + 1)];
  if (after.length === 0) return BLANK.test(before.at(-1) ?? "") ? before.slice(0, -1) : before;
  // If someone has since put a section above, it must not swallow the options below.
  const closer = lastSection(lines.slice(open, close));
  const looseOptions = !SECTION.test(after.find((line) => DIRECTIVE.test(line)) ?? EVERY_HOST);
  const sectionAbove = (lastSection(before) ?? EVERY_HOST).trim() !== EVERY_HOST;
  if (closer?.trim() === EVERY_HOST && looseOptions && sectionAbove) return [...before, closer, ...after];
  return [...before, ...after.slice(BLANK.test(after[0] ?? "") ? 1 : 0)];
}

function lastSection(lines: string[]): string | undefined {
  return lines.findLast((line) => SECTION.test(line));
}

/** Refuses markers that do not pair, since where such a block ends is anyone's guess. */
function findBlocks(lines: string[], name: string): Span[] {
  const markers = lines
    .map((line, index) => ({ text: line.trim(), index }))
    .filter(({ text }) => text.startsWith(`${OPEN} `) || text.startsWith(`${CLOSE} `));
  return markers.flatMap(({ text, index }, position) => {
    const [previous, next] = [markers[position - 1], markers[position + 1]];
    const [opener, closer] = [`${OPEN} ${name}`, `${CLOSE} ${name}`];
    if (text === opener && next?.text === closer) return [{ open: index, close: next.index }];
    if (text !== opener && (text !== closer || previous?.text === opener)) return [];
    throw refused(
      "unpaired-marker",
      `Line ${index + 1} of the ssh config, "${text}", has no partner.`,
      "Restore the other marker, or delete that block by hand.",
    );
  });
}

/** Each line keeps its ending. */
function splitLines(text: string | null): string[] {
  return text?.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function quotePath(path: string): string {
  const literal = path.replaceAll("%", "%%");
  return /^[\w~./@%+-]+$/.test(literal) ? literal : `"${literal.replace(/["\\]/g, "\\$&")}"`;
}

/** The name is also an ssh alias, a marker and part of a URL, and needs quoting in none of them. */
export function checkInstanceName(name: string): void {
  if (/^[A-Za-z0-9][A-Za-z0-9-]{0,63}$/.test(name)) return;
  const message = `${JSON.stringify(name)} is not an instance name, which has only letters, digits and dashes.`;
  throw usage("bad-name", message, "See the instances with: azml-ssh-host list");
}
