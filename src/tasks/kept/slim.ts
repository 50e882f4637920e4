// Makes a removed worktree small. This only saves space: whatever fails here leaves more kept, never less.

import { existsSync, lstatSync, rmSync, type Stats, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { splitNul } from "../../git/git.ts";
import { pointAt } from "../../git/links.ts";
import type { Repo } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { copyTree, removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { tryLock } from "../../platform/lock.ts";
import { SYSTEM } from "../../platform/system/index.ts";
import { pendingNames, taskLockPath } from "../journal.ts";
import { type Kept, keptIds, keptPath, keptTree, readKept, transitPath } from "./shelf.ts";

/** Lists the clean files of a worktree that was in use when it was removed. */
const POSTPONED = "postponed";

/**
 * Deletes what can be made again, and copies a worktree on another file system to the shelf. While a process is still
 * in the worktree its files stay as they are, so that all it writes is kept. The caller holds the task's lock.
 */
export function stow(repo: Repo, kept: Kept, cleanFiles: string[]): void {
  const { id, record } = kept;
  const [tree, transit] = [keptTree(repo, kept), transitPath(record.path, id)];
  if (!tree || kept.missing) return;
  try {
    for (const folder of kept.dropped) removeTree(join(tree, folder));
    // As it was, this would lead a git that is run here to the next task of the same name.
    pointAt(tree, keptPath(repo, id, "git"));
    if (SYSTEM.isInUse(tree) !== false) {
      writeAtomic(keptPath(repo, id, POSTPONED), joinNul(cleanFiles), { durable: false });
      return;
    }
    if (!existsSync(keptPath(repo, id, "slimmed"))) slim(repo, kept, tree, cleanFiles);
    if (tree === transit) copyTree(transit, keptPath(repo, id, "tree"));
    removeTree(transit);
  } catch {}
}

/** Stows the worktrees that were still in use when they were removed. The caller holds the lock of the task `held`. */
export function stowPostponed(repo: Repo, held: string): void {
  for (const id of keptIds(repo)) {
    const list = keptPath(repo, id, POSTPONED);
    const name = existsSync(list) && readKept(repo, id)?.record.name;
    if (!name) continue;
    using lock = name === held ? null : tryLock(taskLockPath(repo, name));
    const kept = (lock || name === held) && !pendingNames(repo).includes(name) && readKept(repo, id);
    if (!kept) continue;
    const cleanFiles = splitNul(readRaw(list) ?? "");
    rmSync(list, { force: true });
    // Whatever is in a dependency folder now was written after the removal.
    stow(repo, { ...kept, dropped: [] }, cleanFiles);
  }
}

/** A tracked file goes only if it is as wt checked it out. Of a worktree that wt did not make, none does. */
function slim(repo: Repo, { id, record: { checkout }, umask = 0o22 }: Kept, tree: string, cleanFiles: string[]): void {
  if (!checkout) return;
  const hasUsualMode = (stats: Stats): boolean =>
    stats.isSymbolicLink() || (stats.mode & 0o777) === usualMode(stats, umask);
  const untouched = cleanFiles.filter((path) => {
    const stats = lstatSync(`${tree}/${path}`, { throwIfNoEntry: false });
    return stats && stats.ctimeMs >= checkout.from && stats.ctimeMs <= checkout.to && hasUsualMode(stats);
  });
  noteSlimmed(repo, id, untouched);
  const folders = new Set<string>();
  for (const path of untouched) {
    unlinkSync(`${tree}/${path}`);
    for (let folder = dirname(path); folder !== "." && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  }
  for (const folder of [...folders].sort().reverse()) {
    if (hasUsualMode(lstatSync(join(tree, folder)))) removeEmptyFolder(join(tree, folder));
  }
}

/** The permissions that git gives such a file or folder. */
export function usualMode({ mode }: Stats, umask: number): number {
  return (mode & 0o100 ? 0o777 : 0o666) & ~umask;
}

export function noteSlimmed(repo: Repo, id: string, paths: string[]): void {
  writeAtomic(keptPath(repo, id, "slimmed"), joinNul(paths), { durable: false });
}

function joinNul(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}
