// Paths as git gives them: strings of bytes, relative to the top of a worktree.

import { type BigIntStats, lstatSync } from "node:fs";
import { systemCode } from "../../platform/errors.ts";

export function onDisk(folder: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
}

/** For people. */
export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

/** For git's `-z --stdin`. */
export function nulLines(lines: string[]): Buffer {
  return Buffer.from(lines.map((line) => `${line}\0`).join(""), "latin1");
}

/** Outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Tests whether a path is one of these, or lies below one that ends in a slash. */
export function among(paths: string[]): (path: string) => boolean {
  const known = new Set(paths);
  return (path) => known.has(path) || [path, ...parentsOf(path)].some((each) => known.has(`${each}/`));
}

/** Looks at paths as git does: what lies behind a link is not there. It remembers folders, so make one for each pass. */
export function inspector(folder: string): (path: string) => BigIntStats | undefined {
  const isFolder = new Map<string, boolean>();
  return (path) => {
    for (const parent of parentsOf(path)) {
      if (!isFolder.has(parent)) isFolder.set(parent, statsAt(folder, parent)?.isDirectory() === true);
      if (!isFolder.get(parent)) return undefined;
    }
    return statsAt(folder, path);
  };
}

export function statsAt(folder: string, path: string): BigIntStats | undefined {
  try {
    return lstatSync(onDisk(folder, path), { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (systemCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Changes whenever the file does, but for a change within the same tick of the clock. */
export function stampOf(stats: BigIntStats | undefined): string {
  return stats ? [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "";
}
