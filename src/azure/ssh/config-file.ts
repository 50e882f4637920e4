// The ssh config on disk. Its text is held as Latin-1, a character for each byte, so that any encoding survives.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { listFolder, writeAtomic } from "../../platform/files.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { acquireLock } from "../../platform/lock.ts";
import { realPath, stateDir, withTilde } from "../../platform/paths.ts";

/** `backup` is a copy of the file as it was, when one was there and has changed. */
export type ConfigEdit = { before: string | null; changed: boolean; backup: string | null };

const RECENT_COPIES = 10;

export function asConfigText(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** Null when there is no file. Fails for one that could not be edited. */
export function readConfig(path: string): string | null {
  const unusable = (problem: string, next: string): Error =>
    failed("bad-ssh-config", `${withTilde(path)} ${problem}.`, next);
  if (!existsSync(path)) {
    if (!lstatSync(path, { throwIfNoEntry: false })) return null;
    throw unusable("is a link that leads to no file", "Repair the link, or remove it.");
  }
  const stats = statSync(path);
  if (!stats.isFile()) throw unusable("is not a regular file", "Name the ssh config with -F.");
  checkSize(stats.size, LIMITS.file, withTilde(path));
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch {
    throw unusable("is not yours to read and write", "Fix its permissions, or name another file with -F.");
  }
  const text = readFileSync(path, "latin1");
  if (/^(\xEF\xBB\xBF|\xFF\xFE|\xFE\xFF)/.test(text)) {
    throw unusable("starts with a byte-order mark, which ssh cannot read", "Save it as UTF-8 without a BOM.");
  }
  return text;
}

/** Reads, edits and replaces the file under a lock. An edit that gives null removes it. */
export async function editConfig(path: string, edit: (text: string | null) => string | null): Promise<ConfigEdit> {
  using _lock = await acquireLock(join(stateDir(), "locks/ssh-config"));
  const before = readConfig(path);
  const after = edit(before);
  if (after === before) return { before, changed: false, backup: null };
  const backup = before === null ? null : keepCopy(path, before);
  if (after === null && !lstatSync(path).isSymbolicLink()) rmSync(path);
  else {
    mkdirSync(dirname(realPath(path)), { recursive: true, mode: 0o700 });
    writeAtomic(path, Buffer.from(after ?? "", "latin1"), { mode: before === null ? 0o600 : undefined });
  }
  return { before, changed: true, backup };
}

/** Not beside the file, where it could replace the user's own copy or be caught by an `Include` glob. */
function keepCopy(path: string, text: string): string {
  const time = new Date().toISOString().replaceAll(":", "");
  const [folder, stem] = [join(stateDir(), "ssh-config-backups"), `${basename(path)}.`];
  const copy = join(folder, stem + time);
  writeAtomic(copy, Buffer.from(text, "latin1"), { mode: 0o600 });
  const copies = listFolder(folder).filter(
    (name) => name.startsWith(stem) && /^\d{4}-[\dT.-]+Z$/.test(name.slice(stem.length)),
  );
  // The first is the file as it was before any edit of ours.
  for (const name of copies.sort().slice(1, -RECENT_COPIES)) rmSync(join(folder, name));
  return copy;
}
