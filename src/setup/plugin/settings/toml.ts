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

  add(text, entries) {
    const ending = text.includes("\r\n") ? "\r\n" : "\n";
    const tables = entries.flatMap(({ path, value }) => [
      "",
      `[${path.map(quotedKey).join(".")}]`,
      ...Object.entries(isTable(value) ? value : {}).map(
        ([key, field]) => `${quotedKey(key)} = ${JSON.stringify(field)}`,
      ),
    ]);
    const isOpen = text !== "" && !text.endsWith("\n");
    return text + tables.map((line) => (isOpen ? ending + line : line + ending)).join("");
  },

  remove(text, paths) {
    const kept: string[] = [];
    let dropping = false;
    for (const line of text.split(/(?<=\n)/)) {
      const header = /^\s*\[/.test(line);
      if (header) dropping = opensAny(line, paths);
      if (header && dropping && kept.at(-1)?.trim() === "") kept.pop();
      if (!dropping || /^\s*(#|$)/.test(line)) kept.push(line);
    }
    return text.endsWith("\n") ? kept.join("") : kept.join("").replace(/\r?\n$/, "");
  },
};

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
