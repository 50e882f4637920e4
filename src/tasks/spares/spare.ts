// A spare is a checkout that waits to become a task. Its git folder lies outside `worktrees/`, so neither wt nor git lists
// it. It counts only while it has a note, which is written last and taken away first. Whoever touches one holds its lock.

import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { coppiceDir, linkOf, type Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { tryLock } from "../../platform/lock.ts";
import { toolPath } from "../../platform/paths.ts";
import { startInBackground } from "../../runtimes/caller.ts";
import { taskSettings } from "../settings.ts";

/** `slot` is a small number, and is used again. */
export type Spare = { slot: string; gitDir: string; path: string };

export const AWAY_PREFIX = ".coppice-spare-";

/** It exists once `wt prepare` has run. */
export function preparedNote(repo: Repo): string {
  return coppiceDir(repo, "prepared");
}

export function wantedSpares(repo: Repo): number {
  return taskSettings(repo).spares ?? (readRaw(preparedNote(repo)) === null ? 0 : 1);
}

/** Ready or not. */
export function spareSlots(repo: Repo): string[] {
  return listFolder(coppiceDir(repo, "spares")).sort();
}

/** Its files are in the repository's git folder, unless tasks are on another file system. */
export function spareIn(repo: Repo, slot: string): Spare {
  const gitDir = coppiceDir(repo, "spares", slot, "git");
  const away = readRaw(join(gitDir, "place"));
  const path = away && basename(away).startsWith(AWAY_PREFIX) ? away : join(dirname(gitDir), "tree");
  return { slot, gitDir, path };
}

export function spareLockPath(repo: Repo, slot: string): string {
  return coppiceDir(repo, "locks", `spare-${slot}`);
}

export function notePath({ gitDir }: Spare): string {
  return join(gitDir, "ready.json");
}

export function dropSpare(spare: Spare): void {
  rmSync(notePath(spare), { force: true });
  // A copy of the repository names the original's folder, which is not its own to delete.
  const owner = linkOf(spare.path);
  if (owner === null || owner === spare.gitDir || !existsSync(owner)) removeTree(spare.path);
  removeTree(dirname(spare.gitDir));
  removeEmptyFolder(dirname(dirname(spare.gitDir)));
}

/** Held by the one command that waits for its turn to fill. */
export function lockQueue(repo: Repo): Disposable | null {
  return tryLock(coppiceDir(repo, "locks", "spares-next"));
}

/** Returns at once. */
export function refillLater(repo: Repo): void {
  if (wantedSpares(repo) === 0 && spareSlots(repo).length === 0) return;
  const queue = lockQueue(repo);
  queue?.[Symbol.dispose]();
  const env = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never" };
  if (queue) startInBackground([toolPath("wt"), "prepare", "--spares", `--repo=${repo.root}`], { cwd: "/", env });
}
