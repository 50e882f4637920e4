// Removing a task is moving it to the shelf. Nothing is deleted before the move, and the move is a rename:
// until the worktree has moved a failure puts everything back, and from then on the removal is only ever finished.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { settleOrphanedGits, tryLockingGit } from "../../git/locking.ts";
import type { Repo } from "../../git/repo.ts";
import { copyTree, removeTree, tryRename } from "../../platform/folders.ts";
import { clearPending, lockWorktrees, notePending } from "../journal.ts";
import { pinObjects } from "./pin.ts";
import { noteRemoved } from "./record.ts";
import { dropKept, type Kept, keptPath, readKept, transitPath, writeKept } from "./shelf.ts";
import { noteSlimmed, slim } from "./slim.ts";

/** What git said about the worktree, at `readAt`. */
export type Contents = { cleanFiles: string[]; stagedBlobs: string[]; readAt: number };

/** The caller holds the task's lock. */
export async function shelve(repo: Repo, kept: Kept, contents: Contents): Promise<void> {
  const { id, record } = kept;
  let tree = keptPath(repo, id, "tree");
  notePending(repo, record.name, { change: "remove", id });
  try {
    mkdirSync(keptPath(repo, id), { recursive: true, mode: 0o700 });
    writeKept(repo, kept);
    if (kept.missing) noteSlimmed(repo, id, contents.cleanFiles);
    await pinObjects(repo, kept, contents.stagedBlobs);
    using _lock = await lockWorktrees(repo);
    renameSync(kept.gitDir, keptPath(repo, id, "git"));
    if (kept.missing) mkdirSync(tree);
    else if (!tryRename(record.path, tree)) {
      tree = transitPath(record.path, id);
      renameSync(record.path, tree);
    }
  } catch (error) {
    await settleRemoval(repo, id);
    clearPending(repo, record.name);
    throw error;
  }
  const forgotten = forget(repo, kept);
  try {
    if (!kept.missing) slim(repo, kept, tree, contents.cleanFiles, record.checkout ?? { from: 0, to: contents.readAt });
  } catch {
    // Slimming only saves space: what it could not delete stays kept.
  }
  await forgotten;
  bringHome(repo, kept);
  clearPending(repo, record.name);
}

/** Finishes a removal whose worktree has moved, and undoes any other. True when the task is removed. */
export async function settleRemoval(repo: Repo, id: string): Promise<boolean> {
  await settleOrphanedGits(repo);
  const kept = readKept(repo, id);
  if (kept && (existsSync(keptPath(repo, id, "tree")) || existsSync(transitPath(kept.record.path, id)))) {
    await forget(repo, kept);
    bringHome(repo, kept);
    return true;
  }
  if (kept && existsSync(keptPath(repo, id, "git"))) {
    mkdirSync(`${repo.commonDir}/worktrees`, { recursive: true });
    renameSync(keptPath(repo, id, "git"), kept.gitDir);
  }
  await dropKept(repo, id);
  return false;
}

async function forget(repo: Repo, kept: Kept): Promise<void> {
  const { record, deletesBranch, branchCommit, branchConfig } = kept;
  noteRemoved(kept);
  if (!deletesBranch || !branchCommit) return;
  // Only from the commit that was kept: a branch that has moved since then stays.
  const ref = `refs/heads/${record.branch}`;
  const args = ["-c", "core.packedRefsTimeout=10000", "update-ref", "-d", ref, branchCommit];
  const { code } = await tryLockingGit(repo, args, { refs: [ref] });
  if (code === 0 && branchConfig.length > 0)
    await tryLockingGit(repo, ["config", "--remove-section", `branch.${record.branch}`]);
}

/** Copies a worktree from another file system onto the shelf. */
function bringHome(repo: Repo, { id, record }: Kept): void {
  const transit = transitPath(record.path, id);
  if (!existsSync(transit)) return;
  if (!existsSync(keptPath(repo, id, "tree"))) copyTree(transit, keptPath(repo, id, "tree"));
  removeTree(transit);
}
