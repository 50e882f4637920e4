// The slow part of a removal, which a process of its own does once the command has returned: stowing a large worktree,
// and deleting large folders. What is left to do is all on disk, so after a kill the next removal takes it up.
// Stowing holds the task's lock, as a restore does, so a restore comes wholly before or after it.

import { lstatSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import { listFolder } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { acquireLock, tryLock } from "../../platform/lock.ts";
import { toolPath } from "../../platform/paths.ts";
import { SYSTEM } from "../../platform/system/index.ts";
import { startDetached } from "../../runtimes/caller.ts";
import { pendingNames, taskLockPath } from "../journal.ts";
import { type Kept, keptIds, keptTree, readKept } from "./shelf.ts";
import { isUnstowed, stow } from "./slim.ts";

/** Up to about this much is done sooner than a process starts. */
const SMALL = { entries: 300, bytes: 20_000_000 };

/** As `removeTree`, but a large folder only moves to the trash. Call `tidyShelf` afterwards. */
export function discard(repo: Repo, path: string): void {
  try {
    if (isWorthDeferring(path)) {
      mkdirSync(trashPath(repo), { recursive: true, mode: 0o700 });
      renameSync(path, join(trashPath(repo), crypto.randomUUID()));
    }
  } catch {
    // It is on another file system, or the disk is full.
  }
  removeTree(path);
}

/** Does what is quick, and starts `wt tidy` for the rest. The caller holds the lock of the task `held`. */
export async function tidyShelf(repo: Repo, held: string): Promise<void> {
  let isMoreLeft = listFolder(trashPath(repo)).length > 0;
  try {
    for (const kept of unstowed(repo)) {
      const { name } = kept.record;
      if (isWorthDeferring(keptTree(repo, kept))) isMoreLeft = true;
      else if (name === held) await stow(repo, kept);
      else {
        using lock = tryLock(taskLockPath(repo, name));
        if (lock) await stowIfStillKept(repo, kept);
      }
    }
    if (isMoreLeft) startDetached([toolPath("wt"), "tidy", repo.commonDir], { cwd: "/" });
  } catch {
    // The task is removed all the same, and the next removal tries again.
  }
}

/** The work of `wt tidy`. */
export async function finishTidying(repo: Repo): Promise<void> {
  for (const kept of unstowed(repo)) {
    using _lock = await acquireLock(taskLockPath(repo, kept.record.name), Number.POSITIVE_INFINITY);
    await stowIfStillKept(repo, kept);
  }
  // Only now, since a restore may have been waiting for the above.
  const { getPriority, setPriority } = await import("node:os");
  setPriority(Math.max(getPriority(), 19));
  using _lock = await acquireLock(coppiceDir(repo, "locks", "trash"), Number.POSITIVE_INFINITY);
  for (const name of listFolder(trashPath(repo))) removeTree(join(trashPath(repo), name));
}

function unstowed(repo: Repo): Kept[] {
  return keptIds(repo).flatMap((id) => (isUnstowed(repo, id) && readKept(repo, id)) || []);
}

/** It may have been restored or purged while the lock was awaited, or be half way there. */
async function stowIfStillKept(repo: Repo, { id, record }: Kept): Promise<void> {
  const kept = isUnstowed(repo, id) && !pendingNames(repo).includes(record.name) && readKept(repo, id);
  if (kept) await stow(repo, kept);
}

/** Looks at no more than a small folder holds. */
function isWorthDeferring(top: string | null): boolean {
  const paths = top === null ? [] : [top];
  let bytes = 0;
  for (const path of paths) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    bytes += stats?.size ?? 0;
    try {
      if (stats?.isDirectory()) for (const name of readdirSync(path)) paths.push(`${path}/${name}`);
    } catch {
      // A folder that cannot be read counts as empty.
    }
    // In Codex's sandbox no process outlives the command.
    if (paths.length > SMALL.entries || bytes > SMALL.bytes) return !SYSTEM.endsAllChildren();
  }
  return false;
}

function trashPath(repo: Repo): string {
  return coppiceDir(repo, "trash");
}
