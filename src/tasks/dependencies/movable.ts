// Whether installed packages would work in another folder. A virtual environment, for one, holds its own path.

import { closeSync, openSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { writeAtomic } from "../../platform/files.ts";
import { isWithin } from "../../platform/paths.ts";
import { walk } from "./tree.ts";

/** What node-gyp leaves of a build. The path in these is never used again. */
const LEFT_BY_BUILD = /\/build\/(.*\/)?(Makefile|[^/]*\.(mk|gypi|Makefile|d|o|a|node))$/;
/** pnpm's launchers and notes, in which one path can be put for another. */
const REWRITABLE = /(^|\/)node_modules\/(\.bin\/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*\.json)$/;
/** Such a path reads the same in a shell's double quotes, in JSON and in YAML. */
const PLAIN_PATH = /^[\w./@+ -]+$/;

/** The files that name the checkout and can be made to name another; null when something else ties them to it. */
export function filesToRewrite(checkout: string, paths: string[]): string[] | null {
  const naming: string[] = [];
  walk(checkout, paths, (path, stats) => {
    const file = join(checkout, path);
    const isTied = stats.isSymbolicLink() ? isTiedLink(checkout, file) : stats.isFile() && isTiedFile(checkout, path);
    if (isTied) naming.push(stats.isFile() && canRewrite(checkout) ? path : "");
  });
  return naming.every((path) => REWRITABLE.test(path)) ? naming : null;
}

export function canRewrite(checkout: string): boolean {
  return PLAIN_PATH.test(checkout);
}

/** Writes `files` of the folder `from`, which were installed in `place`, as they would be in `checkout`. */
export function rewrite(from: string, files: string[], place: string, checkout: string): void {
  for (const file of files) {
    const text = readFileSync(join(from, file), "utf8").replaceAll(place, checkout);
    writeAtomic(join(checkout, file), text, { durable: false });
  }
}

/** Yarn's map of packages leads to its global cache by a relative path, which is right at one depth only. */
function isTiedFile(checkout: string, path: string): boolean {
  const file = join(checkout, path);
  if (/(^|\/)\.pnp\.[^/]+$/.test(path) && mentions(file, '"packageLocation": "../')) return true;
  return !LEFT_BY_BUILD.test(path) && mentions(file, checkout);
}

/** A relative link survives a move if it stays inside, and an absolute one if it leads out. */
function isTiedLink(checkout: string, link: string): boolean {
  const target = readlinkSync(link);
  return isAbsolute(target) === isWithin(resolve(dirname(link), target), checkout);
}

const CHUNK = Buffer.allocUnsafe(1 << 20);

/** A piece at a time, since a package may hold a program of hundreds of megabytes. */
function mentions(file: string, text: string): boolean {
  const descriptor = openSync(file, "r");
  try {
    for (let position = 0; ; position += CHUNK.length - Buffer.byteLength(text)) {
      const count = readSync(descriptor, CHUNK, 0, CHUNK.length, position);
      if (CHUNK.subarray(0, count).includes(text)) return true;
      if (count < CHUNK.length) return false;
    }
  } finally {
    closeSync(descriptor);
  }
}
