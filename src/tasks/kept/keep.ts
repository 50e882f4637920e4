// Removing a task is moving it to the shelf, which is a rename, and deleting its branch. Until both are done nothing
// is deleted and a failure puts everything back; from then on the removal is only ever finished.

import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { gitReason, resolveCommit } from "../../git/git.ts";
import { pointAt } from "../../git/links.ts";
import { PATIENT, settleOrphanedGits, tryLockingGit } from "../../git/locking.ts";
import { readReflog } from "../../git/reflog.ts";
import { checkoutOf, type Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { removeEmptyFolder, tryRename } from "../../platform/folders.ts";
import { clearPending, lockWorktrees, notePending } from "../journal.ts";
import { followParents } from "../stack.ts";
import { pinObjects } from "./pin.ts";
import { noteRemoved } from "./record.ts";
import { dropKept, isDamaged, type Kept, keptPath, keptTree, readKept, transitPath, writeKept } from "./shelf.ts";
import { planStowing } from "./slim.ts";
import { discard, tidyShelf } from "./tidy.ts";

/** `changed` are the files that `git status` listed, which git cannot make again. `unstagedAt` is for `pinObjects`. */
export type Contents = { changed: string[]; unstagedAt: string | undefined };

/** The caller holds the task's lock, and calls `tidyShelf` afterwards. */
export async function shelve(repo: Repo, kept: Kept, { changed, unstagedAt }: Contents): Promise<void> {
  const { id, record } = kept;
  notePending(repo, record.name, { change: "remove", id });
  try {
    mkdirSync(keptPath(repo, id), { recursive: true, mode: 0o700 });
    writeKept(repo, kept);
    await planStowing(repo, kept, changed);
    const reflog = join(repo.commonDir, "logs/refs/heads", record.branch ?? "");
    if (kept.deletesBranch && kept.branchCommit && existsSync(reflog))
      copyFileSync(reflog, keptPath(repo, id, "reflog"));
    await pinObjects(repo, kept, unstagedAt);
    await moveToShelf(repo, kept);
    const refusal = await deleteBranch(repo, kept);
    if (refusal) {
      const message = `Kept "${record.name}": git did not delete ${record.branch}: ${refusal.reason}`;
      throw failed(
        "git-failed",
        message,
        "Fix that and run the command again, or leave the branch with: wt rm --keep-branch",
      );
    }
  } catch (error) {
    await putEverythingBack(repo, kept);
    clearPending(repo, record.name);
    throw error;
  }
  await forget(repo, kept);
  await followParents(repo);
  clearPending(repo, record.name);
}

/** Finishes a removal whose worktree has moved, unless git will not delete its branch, and undoes any other. True when the task is removed. */
export async function settleRemoval(repo: Repo, id: string): Promise<boolean> {
  await settleOrphanedGits(repo);
  if (isDamaged(repo, id)) return true;
  const kept = readKept(repo, id);
  if (!kept) {
    await dropKept(repo, id);
    return false;
  }
  if (keptTree(repo, kept)) {
    const refusal = await deleteBranch(repo, kept);
    const isWhole = kept.missing || !existsSync(keptPath(repo, id, "slimmed"));
    const hasBranch = refusal !== null && (refusal.commit === kept.branchCommit || (await hasMovedOn(repo, kept)));
    if (!hasBranch || !isWhole || existsSync(kept.record.path) || existsSync(kept.gitDir)) {
      await forget(repo, kept);
      await tidyShelf(repo, kept.record.name);
      return true;
    }
  }
  await putEverythingBack(repo, kept);
  return false;
}

/** A commit may have come while the task was being removed. Any other branch of that name is someone's new one. */
async function hasMovedOn(repo: Repo, { record: { branch }, branchCommit }: Kept): Promise<boolean> {
  if (branch === null || checkoutOf(repo, branch) !== null) return false;
  const log = await readReflog(repo, repo.commonDir, `refs/heads/${branch}`);
  return log.some(({ commit }) => commit === branchCommit);
}

async function moveToShelf(repo: Repo, { id, record, gitDir, missing }: Kept): Promise<void> {
  using _lock = await lockWorktrees(repo);
  renameSync(gitDir, keptPath(repo, id, "git"));
  if (missing) mkdirSync(keptPath(repo, id, "tree"));
  else if (!tryRename(record.path, keptPath(repo, id, "tree"))) renameSync(record.path, transitPath(record.path, id));
}

async function putEverythingBack(repo: Repo, kept: Kept): Promise<void> {
  const [tree, keptGit] = [keptTree(repo, kept), keptPath(repo, kept.id, "git")];
  if (tree && kept.missing) removeEmptyFolder(tree);
  else if (tree) renameSync(tree, kept.record.path);
  if (existsSync(keptGit)) {
    using _lock = await lockWorktrees(repo);
    mkdirSync(join(repo.commonDir, "worktrees"), { recursive: true });
    renameSync(keptGit, kept.gitDir);
  }
  // Only pins are left, and the next removal or listing drops them.
  await dropKept(repo, kept.id).catch(() => {});
}

/** Only from the commit that was kept. Null once the branch is gone, or is to stay; else where it is, and why. */
async function deleteBranch(repo: Repo, kept: Kept): Promise<{ commit: string; reason: string } | null> {
  const { record, deletesBranch, branchCommit } = kept;
  if (!deletesBranch || !branchCommit) return null;
  const ref = `refs/heads/${record.branch}`;
  const { code, stderr } = await tryLockingGit(repo, [...PATIENT, "update-ref", "-d", ref, branchCommit], {
    refs: [ref],
  });
  const commit = code === 0 ? null : await resolveCommit(repo.root, ref);
  return commit ? { commit, reason: gitReason(stderr) } : null;
}

async function forget(repo: Repo, kept: Kept): Promise<void> {
  const { record, deletesBranch, branchConfig } = kept;
  noteRemoved(kept);
  if (deletesBranch && branchConfig.length > 0 && !(await resolveCommit(repo.root, `refs/heads/${record.branch}`)))
    await tryLockingGit(repo, ["config", "--remove-section", `branch.${record.branch}`]);
  const tree = keptTree(repo, kept);
  if (!tree || kept.missing) return;
  try {
    for (const folder of kept.dropped) discard(repo, join(tree, folder));
    // As it was, this would lead a git that is run here to the next task of the same name.
    pointAt(tree, keptPath(repo, kept.id, "git"));
  } catch {
    // More is kept than was said, and nothing less.
  }
}
