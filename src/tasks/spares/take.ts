// Turns a spare into a new task's files. What differs from the task's commit is deleted first, and the index arrives
// last, so that a kill leaves what a killed checkout would: some of the commit's files, and no index.

import { existsSync, mkdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "../../git/checkout-safety.ts";
import { readGitConfig } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import type { TaskDetails } from "../../model/tasks.ts";
import { listFolder } from "../../platform/files.ts";
import { removeEmptyFolder, removeTree, tryRename } from "../../platform/folders.ts";
import { tryLock } from "../../platform/lock.ts";
import { foldersOf } from "../../platform/paths.ts";
import { checkOut, type GitConfig } from "../create/checkout.ts";
import { installedPaths, STAMPS } from "../dependencies/align.ts";
import { changedFiles, conditionsOf, filteredFiles, isUntouched, readSpareNote } from "./fitness.ts";
import { dropSpare, notePath, type Spare, spareIn, spareLockPath, spareSlots } from "./spare.ts";

/** Fills an empty worktree whose HEAD is at `commit`. Null, with the worktree as it was, when no spare will do. */
export async function takeSpare(repo: Repo, task: Checkout, commit: string): Promise<TaskDetails["checkout"]> {
  let reading: Promise<GitConfig> | undefined;
  for (const slot of spareSlots(repo)) {
    using lock = tryLock(spareLockPath(repo, slot));
    const spare = spareIn(repo, slot);
    const note = lock && readSpareNote(spare);
    if (!note) continue;
    reading ??= readGitConfig(task.path);
    // Git answers while the files are looked at.
    const [config, changed, isSound] = await Promise.all([
      reading,
      changedFiles(repo, note, commit),
      isUntouched(spare, note),
    ]);
    if (!changed || !isSound || note.conditions !== conditionsOf(repo, config, task.gitDir)) continue;
    const filtered = await filteredFiles(spare, config).catch(() => null);
    if (!filtered) continue;

    rmSync(notePath(spare));
    for (const file of [...changed, ...filtered]) rmSync(join(spare.path, file), { recursive: true, force: true });
    if (!tryRename(join(task.path, ".git"), join(spare.path, ".git"))) continue;
    renameSync(spare.path, task.path);
    const index = handOver(spare, task);
    if (note.commit !== commit || filtered.length > 0)
      await checkOut(repo, task, config, { GIT_INDEX_FILE: index }, filtered.length > 0 ? undefined : note.commit);
    dropUnwanted(task.path, note.installed, await installedPaths(repo, task));
    renameSync(index, join(task.gitDir, "index"));
    const to = Date.now() + 1;
    dropSpare(spare);
    return { from: note.since, to };
  }
  return null;
}

/** Moves what the task needs of the spare's git folder, but for the index, whose path it returns. */
function handOver(spare: Spare, task: Checkout): string {
  const bring = (name: string): void => {
    mkdirSync(dirname(join(task.gitDir, name)), { recursive: true });
    renameSync(join(spare.gitDir, name), join(task.gitDir, name));
  };
  for (const name of listFolder(spare.gitDir)) if (name.startsWith("sharedindex.")) bring(name);
  if (existsSync(join(spare.gitDir, STAMPS))) bring(STAMPS);
  // Git rereads the files that are as new as the index. These are known to be untouched.
  const index = join(spare.gitDir, "index");
  utimesSync(index, new Date(), new Date());
  return index;
}

/** The commit may lack a lock file that the spare's had, and the settings or their trust may have changed. */
function dropUnwanted(checkout: string, installed: string[], wanted: string[]): void {
  for (const path of installed.filter((each) => !wanted.includes(each))) {
    removeTree(join(checkout, path));
    for (const above of foldersOf([path])) removeEmptyFolder(join(checkout, above));
  }
}
