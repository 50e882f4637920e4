// Copies installed packages, and tells whether they have been touched. No link is ever followed.

import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { systemCode } from "../../platform/errors.ts";
import { removeTree } from "../../platform/folders.ts";

/** Some paths of a folder, the time of the last change to anything in them, and their size, which a power cut can change. */
export type Sealed = { paths: string[]; changedAt: number; bytes: number; hardLinks: boolean };

/** Everything at and below `paths` but what is in `skipped`. All are relative to `root`, as is what it passes on. */
export function walk(
  root: string,
  paths: string[],
  visit: (path: string, stats: Stats) => void,
  skipped?: Set<string>,
): void {
  for (const path of paths) {
    const stats = skipped?.has(path) ? undefined : lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
    if (!stats) continue;
    visit(path, stats);
    if (!stats.isDirectory()) continue;
    const inside = readdirSync(`${root}/${path}`).map((name) => `${path}/${name}`);
    walk(root, inside, visit, skipped);
  }
}

export function seal(root: string, paths: string[], hardLinks = false, skipped?: Set<string>): Sealed {
  const sealed = { paths, changedAt: 0, bytes: 0, hardLinks };
  const add = (_: string, stats: Stats): void => {
    sealed.changedAt = Math.max(sealed.changedAt, changeTime(stats, hardLinks));
    if (stats.isFile()) sealed.bytes += stats.size;
  };
  walk(root, paths, add, skipped);
  return sealed;
}

export function isIntact(root: string, { paths, changedAt, bytes, hardLinks }: Sealed, skipped?: Set<string>): boolean {
  try {
    for (const path of paths) lstatSync(join(root, path));
    const now = seal(root, paths, hardLinks, skipped);
    return now.changedAt === changedAt && now.bytes === bytes;
  } catch {
    // Something is gone, or can no longer be read.
    return false;
  }
}

/** A program cannot set a file's ctime back. But each new hard link moves it, so linked files go by mtime. */
function changeTime(stats: Stats, hardLinks: boolean): number {
  return hardLinks && stats.isFile() ? stats.mtimeMs : stats.ctimeMs;
}

/** Makes `paths` in `to` as they are in `from`. A file that has not changed since `changedAt` is right already. */
export function mirror(from: string, to: string, { paths, changedAt, hardLinks }: Omit<Sealed, "bytes">): void {
  const one = (path: string, isNew: boolean): void => {
    const [source, target] = [`${from}/${path}`, `${to}/${path}`];
    const wanted = lstatSync(source);
    const found = isNew ? undefined : lstatSync(target, { throwIfNoEntry: false });
    // The files in a folder that was moved keep their times.
    const isMoved = found?.isDirectory() && found.ctimeMs > changedAt && found.ctimeMs > found.mtimeMs + 1;
    const isAlike = found?.mode === wanted.mode && !isMoved;
    const isRight =
      isAlike && (found.isDirectory() || (found.size === wanted.size && changeTime(found, hardLinks) <= changedAt));
    if (found && !isRight) removeTree(target);
    if (wanted.isDirectory()) {
      const names = new Set(readdirSync(source));
      if (!isRight) mkdirSync(target);
      else for (const name of readdirSync(target)) if (!names.has(name)) removeTree(`${target}/${name}`);
      for (const name of names) one(`${path}/${name}`, !isRight);
      if (!isRight) chmodSync(target, wanted.mode);
    } else if (isRight) return;
    else if (wanted.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (wanted.isFile() && !(hardLinks && tryLink(source, target)))
      copyFileSync(source, target, constants.COPYFILE_FICLONE);
  };
  for (const path of paths) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    one(path, false);
  }
}

/** pnpm, bun and uv link files to their caches, where an edit would reach every other checkout. */
export function breakHardLinks(root: string, paths: string[]): void {
  walk(root, paths, (path, stats) => {
    if (!stats.isFile() || stats.nlink === 1) return;
    const [file, copy] = [join(root, path), join(root, dirname(path), ".coppice-partial")];
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
    renameSync(copy, file);
  });
}

function tryLink(source: string, target: string): boolean {
  try {
    linkSync(source, target);
    return true;
  } catch (error) {
    if (systemCode(error) === "EXDEV") return false;
    throw error;
  }
}
