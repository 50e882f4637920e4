import { lstatSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { failed, systemCode } from "./errors.ts";
import { listFolder } from "./files.ts";
import { lastLine, runSync } from "./process.ts";

const PARTIAL = ".partial-copy";

/** Deletes a folder and all in it, never following a link. */
export function removeTree(path: string): void {
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  try {
    remove();
  } catch {
    // Some tools, Go among them, make their cache folders read-only.
    runSync(["chmod", "-R", "u+rwX", path]);
    remove();
  }
}

/** Leaves a folder that holds anything. */
export function removeEmptyFolder(path: string): void {
  try {
    rmdirSync(path);
  } catch {}
}

/** False when the two places are on different file systems. */
export function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (systemCode(error) === "EXDEV") return false;
    throw error;
  }
}

/** Copies a folder with its links, modes, times and special files. The copy appears whole or not at all. */
export function copyTree(from: string, to: string): void {
  // A copy whose caller was killed may still be writing, so each has a name of its own.
  const partial = `${to}${PARTIAL}${process.pid}`;
  removePartialCopies(to);
  const { code, stderr } = runSync(["cp", "-a", "--", from, partial]);
  if (code !== 0) {
    removeTree(partial);
    throw failed("copy-failed", `Could not copy ${from}: ${lastLine(stderr)}`, "Fix that, then run the command again.");
  }
  renameSync(partial, to);
}

/** Deletes what killed copies to `to` have left. */
export function removePartialCopies(to: string): void {
  for (const name of listFolder(dirname(to))) {
    if (name.startsWith(basename(to) + PARTIAL)) removeTree(join(dirname(to), name));
  }
}

/** Moves into `to` whatever `from` has and it lacks. Nothing is replaced, and no link is followed. */
export function moveMissing(from: string, to: string): void {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    const present = lstatSync(target, { throwIfNoEntry: false });
    if (!present) renameSync(source, target);
    else if (present.isDirectory() && entry.isDirectory()) moveMissing(source, target);
  }
}

/** In bytes, with a file that has several names counted once. */
export function diskUse(paths: string[]): number {
  const lines = paths.length > 0 ? runSync(["du", "-sk", "--", ...paths]).stdout.match(/^\d+(?=\t)/gm) : null;
  return (lines ?? []).reduce((sum, kilobytes) => sum + 1024 * Number(kilobytes), 0);
}
