import { cpSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { systemCode } from "./errors.ts";
import { runSync } from "./process.ts";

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

/** Copies a folder with its links, modes and times. The copy appears whole or not at all. */
export function copyTree(from: string, to: string): void {
  const partial = `${to}.partial-copy`;
  removeTree(partial);
  cpSync(from, partial, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  renameSync(partial, to);
}
