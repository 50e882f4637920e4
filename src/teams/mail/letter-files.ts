// Letters on disk. Many processes write at once, some of them in a sandbox that cannot write the database,
// so everything rests on two things that a file system does in one step: exclusive creation and renaming.
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { failed, systemCode, usage } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { type Letter, parseLetter } from "./letter.ts";

/** What a listing needs. `written` is in epoch milliseconds, and orders letters of the same second. */
export type LetterHead = Omit<Letter, "body"> & { path: string; date: string; written: number };

const HEAD_BYTES = 4096;

/** Makes an empty file. Of all the processes that try, exactly one gets true. */
export function claimFile(path: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, "", { flag: "wx" });
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** The first of `stem.md`, `stem-2.md`, … that `accept` takes. */
export function freeName(stem: string, accept: (name: string) => boolean): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? `${stem}.md` : `${stem}-${count}.md`;
    if (accept(name)) return name;
  }
}

/** Moves a letter to a folder, over nothing. Null when someone else moved it first. */
export function moveLetter(path: string, folder: string): string | null {
  mkdirSync(folder, { recursive: true });
  const target = join(
    folder,
    freeName(basename(path, ".md"), (name) => !existsSync(join(folder, name))),
  );
  return unlessMoved(() => {
    renameSync(path, target);
    return target;
  });
}

/** Half-written files start with a dot. */
export function lettersIn(folder: string): string[] {
  const entries = unlessMoved(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) =>
    entry.isFile() && /^[^.].*\.md$/is.test(entry.name) ? `${folder}/${entry.name}` : [],
  );
}

/** Oldest first, less those that were moved meanwhile. */
export function readHeads(paths: string[]): LetterHead[] {
  return paths
    .flatMap((path) => unlessMoved(() => readHead(path)) ?? [])
    .sort((a, b) => Date.parse(a.date) - Date.parse(b.date) || a.written - b.written);
}

export function readLetterText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** A short name to type. It stays the same when the letter changes folder. */
export function letterId(path: string): string {
  return Bun.hash.crc32(basename(path)).toString(16).padStart(8, "0");
}

/** Finds a letter by id, file name or path. Each group of folders is read only if the one before had no match. */
export function findLetter(typed: string, groups: string[][], noun: string, listCommand: string): string {
  const [id, name] = [typed.toLowerCase(), basename(typed, ".md")];
  for (const folders of groups) {
    const found = folders.flatMap(lettersIn).filter((path) => letterId(path) === id || basename(path, ".md") === name);
    if (found.length > 1) throw usage("ambiguous", `"${typed}" names ${listSome(found)}.`, "Give one file a new name.");
    if (found[0]) return found[0];
  }
  throw failed(`no-${noun}`, `There is no ${noun} "${typed}".`, `See the ids with: ${listCommand}`);
}

function readHead(path: string): LetterHead {
  const written = statSync(path).mtimeMs;
  const buffer = Buffer.alloc(HEAD_BYTES);
  const descriptor = openSync(path, "r");
  const size = readSync(descriptor, buffer);
  closeSync(descriptor);
  const { title, headers } = parseLetter(new TextDecoder().decode(buffer.subarray(0, size)));
  const date = new Date(Date.parse(headers.date ?? "") || written).toISOString();
  return { path, title: title || basename(path, ".md"), headers, date, written };
}

function unlessMoved<Result>(work: () => Result): Result | null {
  try {
    return work();
  } catch (error) {
    if (systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR") return null;
    throw error;
  }
}
