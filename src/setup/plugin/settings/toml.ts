// TOML edited by lines, a whole table at a time: no library here keeps comments, and Codex itself rewrites line
// endings. Removing what was added gives back the same bytes. The caller checks each result by parsing it.
import { failed, messageOf } from "../../../platform/errors.ts";
import { isTable, type KeyPath, type SettingsFormat, valueAt } from "./format.ts";

const LONGEST_STATEMENT = 2000;

export const TOML_SETTINGS: SettingsFormat = {
  parse(text, source) {
    try {
      return Bun.TOML.parse(text);
    } catch {
      throw failed(
        "bad-toml",
        `${source} is not valid TOML at ${placeOfFault(text)}: ${faultIn(text)}.`,
        "Correct it and run the command again.",
      );
    }
  },

  add: (text, entries) =>
    withLines(
      text,
      entries.flatMap(({ path, value }) => tableLines(`[${path.map(quotedKey).join(".")}]`, value)),
    ),

  remove: (text, paths) => withoutBlocks(text, (header) => opensAny(header, paths)),
};

/** Adds to the array of tables of this name. */
export function appendTables(text: string, name: string, tables: object[]): string {
  return withLines(
    text,
    tables.flatMap((table) => tableLines(`[[${name}]]`, table)),
  );
}

/** Takes tables out of the array of this name. Comments stay. */
export function removeTables(text: string, name: string, isUnwanted: (table: unknown) => boolean): string {
  const blocks: string[][] = [[]];
  for (const line of text.split(/(?<=\n)/)) {
    if (/^\s*\[/.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
  }
  const unwanted = blocks.map((lines) => {
    const tables = faultIn(lines.join("")) === null ? valueAt(Bun.TOML.parse(lines.join("")), [name]) : null;
    return Array.isArray(tables) && /^\s*\[\[/.test(lines[0] ?? "") && isUnwanted(tables[0]);
  });
  return withoutBlocks(text, () => unwanted.splice(1, 1)[0] === true);
}

/** `isUnwanted` is asked of each line that starts with a bracket, in turn. The blank line above a table goes with it. */
function withoutBlocks(text: string, isUnwanted: (header: string) => boolean): string {
  const kept: string[] = [];
  let dropping = false;
  for (const line of text.split(/(?<=\n)/)) {
    const header = /^\s*\[/.test(line);
    if (header) dropping = isUnwanted(line);
    if (header && dropping && kept.at(-1)?.trim() === "") kept.pop();
    if (!dropping || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  return text.endsWith("\n") ? kept.join("") : kept.join("").replace(/\r?\n$/, "");
}

function tableLines(header: string, value: unknown): string[] {
  const fields = Object.entries(isTable(value) ? value : {});
  return ["", header, ...fields.map(([key, field]) => `${quotedKey(key)} = ${JSON.stringify(field)}`)];
}

function withLines(text: string, lines: string[]): string {
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  const isOpen = text !== "" && !text.endsWith("\n");
  return text + lines.map((line) => (isOpen ? ending + line : line + ending)).join("");
}

/** A line that starts with a bracket may also be part of a list or of a long string. */
function opensAny(line: string, paths: KeyPath[]): boolean {
  return faultIn(line) === null && paths.some((path) => valueAt(Bun.TOML.parse(line), path) !== undefined);
}

function quotedKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
}

function faultIn(text: string): string | null {
  try {
    Bun.TOML.parse(text);
    return null;
  } catch (error) {
    return messageOf(error).replace("TOML Parse error: ", "");
  }
}

/** Bun's parser gives no position. It lies after the last line that parses, where the same fault first shows. */
function placeOfFault(text: string): string {
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const start = lineStarts.findLast((end) => faultIn(text.slice(0, end)) === null) ?? 0;
  const fault = faultIn(text);
  const ends = Array.from({ length: LONGEST_STATEMENT }, (_, length) => start + length + 1);
  const end = ends.find((candidate) => faultIn(text.slice(0, candidate)) === fault) ?? start + 1;
  const lines = text.slice(0, end - 1).split("\n");
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}
