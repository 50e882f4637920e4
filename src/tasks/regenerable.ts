import { existsSync, lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { inBatches, type RunResult, run } from "../platform/process.ts";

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

const REPOSITORY_MARKS = ["*.git", ".hg", ".jj", ".svn"];

/** The first part of a relative path that is such a folder. */
export function dependencyFolderOf(path: string): string | undefined {
  return path.split("/").find((part, index, parts) => index < parts.length - 1 && NAMES.has(part));
}

/**
 * Those of a worktree's ignored paths that can be made again. A folder that holds a repository cannot, as after
 * `pip install -e git+…`: its commits may be nowhere else.
 */
export async function regenerableAmong(worktree: string, ignored: string[]): Promise<string[]> {
  const candidates = ignored.filter((path) => looksRegenerable(join(worktree, path)));
  const regenerable: string[] = [];
  for (const batch of inBatches(candidates)) {
    const folders = batch.map((path) => join(worktree, path));
    const { code, stdout } = await findRepositories(folders);
    if (code === 0) regenerable.push(...batch.filter((path) => !stdout.includes(`${join(worktree, path)}/`)));
  }
  return regenerable;
}

/** True also where that cannot be told. */
export async function holdsRepository(folders: string[]): Promise<boolean> {
  if (folders.length === 0) return false;
  const { code, stdout } = await findRepositories(folders);
  return code !== 0 || stdout !== "";
}

function findRepositories(folders: string[]): Promise<RunResult> {
  const anyMark = REPOSITORY_MARKS.flatMap((name) => ["-o", "-name", name]).slice(1);
  return run(["find", ...folders, "(", ...anyMark, ")", "-prune", "-print0"]);
}

/** By its name, or by the tag that Cargo and other tools put in their caches. A link is never one. */
export function looksRegenerable(folder: string): boolean {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  return NAMES.has(basename(folder)) || existsSync(join(folder, "CACHEDIR.TAG"));
}
