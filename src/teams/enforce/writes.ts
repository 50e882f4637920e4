// Where a write really lands.
import type { Stats } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { lstatSync, readdirSync, readlinkSync } from "../../platform/lazy-fs.ts";

/** `path` is absolute, and has its links resolved. */
export type Write = {
  path: string;
  /** For a removal, copy or move: the path whose files, if it is a folder, are all written below `path`. */
  tree?: string;
};

const MOST_LINKS = 40;
const MOST_FILES = 20_000;

/**
 * Walks a path as the kernel does: `link/..` is the parent of the link's target, and a link to a file that is not
 * there yet still leads to it. `"keep"` stops at a final link, which is what a removal or a rename acts on.
 */
export function followPath(path: string, lastLink: "follow" | "keep" = "follow"): string {
  const parts = path.split("/");
  let reached = "/";
  let links = 0;
  for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
    const next = part === ".." ? dirname(reached) : join(reached, part);
    const follows = (parts.length > 0 || lastLink === "follow") && links < MOST_LINKS;
    if (follows && statsOf(next)?.isSymbolicLink()) {
      const target = readlinkSync(next);
      links++;
      parts.unshift(...target.split("/"));
      if (isAbsolute(target)) reached = "/";
    } else reached = next;
  }
  return reached;
}

export function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() ?? false;
}

/** Each file that a write touches. A huge tree is cut short, and the audit finds what is missed. */
export function filesOf({ path, tree }: Write): string[] {
  if (!tree || !isFolder(tree)) return [path];
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (files.length > MOST_FILES) break;
    for (const entry of readdirSync(join(tree, folder), { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else files.push(join(path, folder, entry.name));
    }
  }
  return files;
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // Too long, unreadable, or below a file: the write itself will fail.
    return undefined;
  }
}
