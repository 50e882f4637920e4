// Restoring is a rename too. All that can be refused, or needs room, comes before it, and a failure there leaves the
// work kept. From then on the restore is only ever finished. Every step may be repeated after a crash.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { resolveCommit } from "../../git/git.ts";
import { linksBetween, pointAt } from "../../git/links.ts";
import { lockingGit, PATIENT, settleOrphanedGits, tryLockingGit } from "../../git/locking.ts";
import { linkOf, locate, type Repo } from "../../git/repo.ts";
import { asWtError, failed, refused, type WtError } from "../../platform/errors.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { copyTree, removeTree, tryRename } from "../../platform/folders.ts";
import { realPath } from "../../platform/paths.ts";
import { relinkFilterKeys } from "../create/checkout.ts";
import { lockWorktrees, type PendingRestore } from "../journal.ts";
import { noteRestored } from "./record.ts";
import { refill } from "./refill.ts";
import { repoint } from "./repoint.ts";
import {
  damageError,
  dropKept,
  isDamaged,
  type Kept,
  keptPath,
  keptRef,
  keptTree,
  readKept,
  transitPath,
} from "./shelf.ts";

/** Null once the task is back. Otherwise it is still kept, and this says why. */
export async function finishRestore(repo: Repo, target: PendingRestore): Promise<WtError | null> {
  const { id } = target;
  await settleOrphanedGits(repo);
  if (isDamaged(repo, id)) return damageError(repo, id);
  let kept = readKept(repo, id);
  if (kept) {
    const tree = keptTree(repo, kept);
    const isInPlace = linkOf(target.path) === realPath(target.gitDir) && !existsSync(target.gitDir);
    const hasLeft = !existsSync(keptPath(repo, id, "git")) || (!tree && existsSync(join(target.path, ".git")));
    if (!isInPlace && !hasLeft) {
      const made: string[] = [];
      try {
        if (!tree) throw lostTreeError(repo, kept);
        kept = await refill(repo, kept, tree);
        await restoreBranches(repo, kept, target, made);
        placeTree(repo, kept, tree, target);
      } catch (error) {
        for (const ref of made) await tryLockingGit(repo, [...PATIENT, "update-ref", "-d", ref], { refs: [ref] });
        return asWtError(error);
      }
    }
    await placeGitFolder(repo, kept, target);
    await restoreBranchState(repo, kept, target);
    noteRestored(repo, kept, { ...target, gitDir: locate(target.path)?.gitDir ?? target.gitDir });
  }
  // Only pins are left, and the next removal or listing drops them.
  await dropKept(repo, id).catch(() => {});
  return null;
}

export function freeGitDir(repo: Repo, name: string): string {
  const first = join(repo.commonDir, "worktrees", name);
  let candidate = first;
  for (let count = 1; existsSync(candidate); count++) candidate = first + count;
  return candidate;
}

/** Adds the refs that it makes to `made`. */
async function restoreBranches(repo: Repo, kept: Kept, { branch }: PendingRestore, made: string[]): Promise<void> {
  const wanted: [string | null, string | null][] = [[branch, kept.branchCommit]];
  if (kept.checkoutBranch !== kept.record.branch) wanted.push([kept.checkoutBranch, kept.headCommit]);
  for (const [name, commit] of wanted) {
    if (!name || !commit) continue;
    const ref = `refs/heads/${name}`;
    const current = await resolveCommit(repo.root, ref);
    if (current && current !== commit && name === branch)
      throw refused("in-the-way", `The branch ${name} now points at another commit.`, "Restore it with --as <name>.");
    if (current) continue;
    await lockingGit(repo, ["update-ref", "-m", "wt restore", ref, commit, ""], { refs: [ref] });
    made.push(ref);
  }
}

/** The branch's log and, under its own name, its settings. */
async function restoreBranchState(repo: Repo, kept: Kept, { branch }: PendingRestore): Promise<void> {
  const log = join(repo.commonDir, "logs/refs/heads", branch ?? "");
  const [earlier, since] = [readRaw(keptPath(repo, kept.id, "reflog")), readRaw(log)];
  if (earlier && since && !since.startsWith(earlier)) writeAtomic(log, earlier + since, { durable: false });
  if (branch !== kept.record.branch) return;
  for (const [key, value] of kept.branchConfig) await tryLockingGit(repo, ["config", "--", key, value]);
}

function placeTree(repo: Repo, { id, record }: Kept, tree: string, { path, gitDir }: PendingRestore): void {
  pointAt(tree, linksBetween(repo, path, gitDir).toGitDir);
  mkdirSync(dirname(path), { recursive: true });
  if (tryRename(tree, path)) return;
  const transit = transitPath(record.path, id);
  removeTree(transit);
  copyTree(tree, transit);
  renameSync(tree, keptPath(repo, id, "copied"));
  renameSync(transit, path);
}

async function placeGitFolder(repo: Repo, kept: Kept, target: PendingRestore): Promise<void> {
  const keptGit = keptPath(repo, kept.id, "git");
  if (!existsSync(keptGit)) return;
  using _lock = await lockWorktrees(repo);
  // Another worktree may have taken the name since it was chosen.
  const gitDir = freeGitDir(repo, basename(target.gitDir));
  const { toGitDir, toFolder } = linksBetween(repo, target.path, gitDir);
  if (gitDir !== target.gitDir) pointAt(target.path, toGitDir);
  await repoint(repo, kept, { ...target, gitDir });
  relinkFilterKeys(repo, keptGit, gitDir);
  writeAtomic(join(keptGit, "commondir"), "../..\n");
  writeAtomic(join(keptGit, "gitdir"), `${toFolder}\n`);
  mkdirSync(dirname(gitDir), { recursive: true });
  renameSync(keptGit, gitDir);
}

function lostTreeError(repo: Repo, { id, record }: Kept): WtError {
  return failed(
    "kept-damaged",
    `The files of "${record.name}" are neither in ${keptPath(repo, id, "tree")} nor in ${transitPath(record.path, id)}.`,
    `Put them back, or mount their disk. Its commits are under ${keptRef(id)}.`,
  );
}
