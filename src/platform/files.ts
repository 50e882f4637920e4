import type { Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { failed, systemCode } from "./errors.ts";
import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "./lazy-fs.ts";
import { checkSize, LIMITS } from "./limits.ts";
import { realPath } from "./paths.ts";

/** Reads a file that a person wrote, as UTF-8 without its BOM. `-` is standard input. */
export function readText(path: string, limit: number = LIMITS.file): string {
  if (path === "-") return readAll(0, limit, "Standard input");
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw failed("no-file", `There is no file ${path}.`, "Check the path.");
  if (stats.isDirectory()) throw failed("no-file", `${path} is a folder.`, "Name a file.");
  const descriptor = openSync(path, "r");
  try {
    return readAll(descriptor, limit, path);
  } finally {
    closeSync(descriptor);
  }
}

export function readTextIfExists(path: string, limit: number = LIMITS.file): string | null {
  return existsSync(path) ? readText(path, limit) : null;
}

/** A file's text exactly as it is, BOM included, or null when there is none. For git's files and for editing. */
export function readRaw(path: string): string | null {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(systemCode(error) ?? "")) return null;
    throw error;
  }
}

/** A JSON file of Coppice's own. Null for one that a kill or a power cut has cut short, as for none. */
export function readNote<Note>(path: string): Note | null {
  try {
    return JSON.parse(readRaw(path) ?? "null");
  } catch {
    return null;
  }
}

/** As `lstat`. Undefined where nothing is, also if a file stands in the place of one of its folders. */
export function statsIfAny(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (systemCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** The names in a folder; none when it does not exist. */
export function listFolder(path: string): string[] {
  return existsSync(path) ? readdirSync(path) : [];
}

/**
 * Replaces a file in one step, making its folder if need be. A symlink is followed, so the link stays, and an
 * existing file keeps its mode. `durable: false` skips the flush to disk, for data that a power cut may lose.
 */
export function writeAtomic(
  path: string,
  content: string | Uint8Array,
  { mode, durable = true }: { mode?: number; durable?: boolean } = {},
): void {
  const target = realPath(path);
  mkdirSync(dirname(target), { recursive: true });
  const finalMode = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
  const partial = join(dirname(target), `.${basename(target).slice(0, 40)}.${process.pid}.partial`);
  const descriptor = openSync(partial, "w", finalMode);
  try {
    if (finalMode !== undefined) fchmodSync(descriptor, finalMode & 0o7777);
    writeFileSync(descriptor, content);
    if (durable) fsyncSync(descriptor);
    renameSync(partial, target);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Adds the lines that a file such as `.gitignore` lacks, in the file's own line ending. True when it wrote. */
export function appendMissingLines(path: string, lines: string[]): boolean {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const text = bytes.toString();
  const present = new Set(text.split("\n").map((line) => line.trim()));
  const missing = lines.filter((line) => !present.has(line));
  if (missing.length === 0) return false;
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  const added = (text === "" || text.endsWith("\n") ? "" : ending) + missing.join(ending) + ending;
  writeAtomic(path, Buffer.concat([bytes, Buffer.from(added)]));
  return true;
}

/** Stops at the limit, so that an endless pipe is refused quickly. */
function readAll(descriptor: number, limit: number, what: string): string {
  const chunks: Buffer[] = [];
  let size = 0;
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    const count = readWaiting(descriptor, chunk);
    if (count === 0) break;
    size += count;
    checkSize(size, limit, what);
    chunks.push(chunk.subarray(0, count));
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw failed("not-utf8", `${what} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}

/** A parent may hand over a non-blocking pipe. */
function readWaiting(descriptor: number, chunk: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, chunk);
    } catch (error) {
      if (systemCode(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}
