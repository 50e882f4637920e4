import { existsSync, lstatSync } from "node:fs";
import { basename, join } from "node:path";

/** Folders that a package manager or build tool fills. `dist` and `build` are not here: people keep things there. */
const NAMES = new Set([
  "node_modules",
  "bower_components",
  ".pnpm-store",
  ".venv",
  "venv",
  "__pycache__",
  ".tox",
  ".mypy_cache",
  ".pytest_cache",
  ".ruff_cache",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".gradle",
  "Pods",
]);

/** The first part of a relative path that is such a folder. */
export function dependencyFolderOf(path: string): string | undefined {
  return path.split("/").find((part, index, parts) => index < parts.length - 1 && NAMES.has(part));
}

/** By its name, or by the tag that Cargo and other tools put in their caches. A link is never one. */
export function isRegenerable(folder: string): boolean {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  return NAMES.has(basename(folder)) || existsSync(join(folder, "CACHEDIR.TAG"));
}
