import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, resolveCommit, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { copyTree, removeTree, tryRename } from "../../platform/folders.ts";
import { lockWorktrees, type PendingRestore } from "../journal.ts";
import { noteRestored } from "./record.ts";
import { dropKept, type Kept, keptPath, readKept, writeKept } from "./shelf.ts";

/** Checks the slimmed files out again while the worktree is still on the shelf, where it is safe to repeat. */
export async function refill(repo: Repo, kept: Kept): Promise<void> {
  const [gitDir, tree] = [keptPath(repo, kept.id, "git"), keptPath(repo, kept.id, "tree")];
  const input = readRaw(keptPath(repo, kept.id, "slimmed"));
  rmSync(join(gitDir, "index.lock"), { force: true });
  if (!input) return;
  const from = Date.now() - 20;
  writeAtomic(join(gitDir, "commondir"), `${repo.commonDir}\n`);
  const args = [
    "-c",
    "checkout.workers=0",
    "-c",
    "core.fsmonitor=false",
    "checkout-index",
    "--force",
    "--index",
    "-z",
    "--stdin",
  ];
  await git(tree, args, { input, env: { GIT_DIR: gitDir, GIT_WORK_TREE: tree } });
  writeKept(repo, { ...kept, record: { ...kept.record, checkout: { from, to: Date.now() + 1 } } });
}

/** Moves a refilled worktree back into place. Every step may be repeated after a crash. */
export async function finishRestore(repo: Repo, target: PendingRestore): Promise<void> {
  const kept = readKept(repo, target.id);
  if (kept) {
    await restoreBranch(repo, kept, target.branch);
    await moveBack(repo, target);
    if (
      kept.checkoutBranch !== null &&
      kept.checkoutBranch === kept.record.branch &&
      target.branch !== kept.record.branch
    ) {
      await git(target.path, ["symbolic-ref", "HEAD", `refs/heads/${target.branch}`]);
    }
    noteRestored(repo, kept, target);
  }
  await dropKept(repo, target.id);
}

async function restoreBranch(repo: Repo, kept: Kept, branch: string | null): Promise<void> {
  const wanted: [string | null, string | null][] = [[branch, kept.branchCommit]];
  if (kept.checkoutBranch !== kept.record.branch) wanted.push([kept.checkoutBranch, kept.headCommit]);
  for (const [name, commit] of wanted) {
    if (!name || !commit || (await resolveCommit(repo.root, `refs/heads/${name}`))) continue;
    await git(repo.root, ["update-ref", "-m", "wt restore", `refs/heads/${name}`, commit, ""]);
  }
  if (branch !== kept.record.branch) return;
  for (const [key, value] of kept.branchConfig) await tryGit(repo.root, ["config", "--", key, value]);
}

async function moveBack(repo: Repo, { id, path, gitDir }: PendingRestore): Promise<void> {
  const [keptGit, tree] = [keptPath(repo, id, "git"), keptPath(repo, id, "tree")];
  const pointer = `gitdir: ${gitDir}\n`;
  if (existsSync(tree) && readRaw(join(path, ".git")) !== pointer) {
    writeAtomic(join(tree, ".git"), pointer);
    mkdirSync(dirname(path), { recursive: true });
    if (!tryRename(tree, path)) copyTree(tree, path);
  }
  removeTree(tree);
  if (!existsSync(keptGit)) return;
  writeAtomic(join(keptGit, "commondir"), "../..\n");
  writeAtomic(join(keptGit, "gitdir"), `${join(path, ".git")}\n`);
  using _lock = await lockWorktrees(repo);
  mkdirSync(dirname(gitDir), { recursive: true });
  renameSync(keptGit, gitDir);
}
