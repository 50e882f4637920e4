// Makes a removed worktree small. This only saves space: whatever fails or is killed here leaves more kept, never less.

import { existsSync, lstatSync, rmSync, type Stats, unlinkSync } from "node:fs";
import { join } from "node:path";
import { git, splitNul } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { copyTree, removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { foldersOf } from "../../platform/paths.ts";
import { SYSTEM } from "../../platform/system/index.ts";
import { type Kept, keptPath, keptTree, transitPath } from "./shelf.ts";

const UNSTOWED = "unstowed";
const SLIMMED = "slimmed";

/** Call it before the worktree moves. `changed` are the files that `git status` lists. */
export async function planStowing(repo: Repo, { id, gitDir, missing }: Kept, changed: string[]): Promise<void> {
  if (missing) writeList(keptPath(repo, id, SLIMMED), await remakeableFiles(repo, gitDir, null));
  else writeList(keptPath(repo, id, UNSTOWED), changed);
}

export function isUnstowed(repo: Repo, id: string): boolean {
  return existsSync(keptPath(repo, id, UNSTOWED));
}

/**
 * Deletes what git can make again, and copies a worktree on another file system to the shelf. While a process is still
 * in the worktree its files stay as they are, so that all it writes is kept. The caller holds the task's lock.
 */
export async function stow(repo: Repo, kept: Kept): Promise<void> {
  const { id, record } = kept;
  const [tree, transit] = [keptTree(repo, kept), transitPath(record.path, id)];
  if (!tree || SYSTEM.isInUse(tree) !== false) return;
  try {
    await slim(repo, kept, tree);
    if (tree === transit) copyTree(transit, keptPath(repo, id, "tree"));
    removeTree(transit);
  } catch {}
  rmSync(keptPath(repo, id, UNSTOWED), { force: true });
}

/**
 * A tracked file goes only if it is as wt checked it out. Of a worktree that wt did not make, none does. They are all
 * listed before the first goes, and a restore makes those of the list that are absent.
 */
async function slim(repo: Repo, { id, record: { checkout }, umask = 0o22 }: Kept, tree: string): Promise<void> {
  if (!checkout) return;
  const hasUsualMode = (stats: Stats): boolean =>
    stats.isSymbolicLink() || (stats.mode & 0o777) === usualMode(stats, umask);
  const isUntouched = (path: string): boolean => {
    const stats = lstatSync(`${tree}/${path}`, { throwIfNoEntry: false });
    return !!stats && stats.ctimeMs >= checkout.from && stats.ctimeMs <= checkout.to && hasUsualMode(stats);
  };
  const list = keptPath(repo, id, SLIMMED);
  if (!existsSync(list)) {
    const changed = new Set(readList(keptPath(repo, id, UNSTOWED)));
    const files = await remakeableFiles(repo, keptPath(repo, id, "git"), tree);
    writeList(
      list,
      files.filter((path) => !changed.has(path) && isUntouched(path)),
    );
  }
  const paths = readList(list);
  for (const path of paths) if (isUntouched(path)) unlinkSync(`${tree}/${path}`);
  for (const folder of [...foldersOf(paths)].sort().reverse()) {
    const stats = lstatSync(join(tree, folder), { throwIfNoEntry: false });
    if (stats && hasUsualMode(stats)) removeEmptyFolder(join(tree, folder));
  }
}

/**
 * The tracked files that a checkout gives back. A filter may hide part of a file from git, or need a key or a server
 * to make it again, so such a file counts only when the folder is gone and nothing better is left.
 */
async function remakeableFiles(repo: Repo, gitDir: string, tree: string | null): Promise<string[]> {
  const args = ["--git-dir", gitDir, "-c", "core.fsmonitor=false", "ls-files", "-z", "-v", "--stage"];
  const output = await (tree === null
    ? git(repo.root, args)
    : git(tree, [...args, ":(attr:!filter)"], {
        env: { GIT_COMMON_DIR: repo.commonDir, GIT_WORK_TREE: tree, GIT_LITERAL_PATHSPECS: undefined },
      }));
  // Any tag but H marks a conflict, or a file whose changes git was told not to see. Mode 160000 is a submodule.
  return splitNul(output).flatMap((line) =>
    /^H 1[02]/.test(line) && !line.includes("\uFFFD") ? [line.slice(line.indexOf("\t") + 1)] : [],
  );
}

/** The permissions that git gives such a file or folder. */
export function usualMode({ mode }: Stats, umask: number): number {
  return (mode & 0o100 ? 0o777 : 0o666) & ~umask;
}

function writeList(file: string, paths: string[]): void {
  writeAtomic(file, paths.map((path) => `${path}\0`).join(""), { durable: false });
}

function readList(file: string): string[] {
  return splitNul(readRaw(file) ?? "");
}
