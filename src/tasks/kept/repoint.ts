// Git's own state names a worktree's branch and its two folders in many places. When a task comes back under another
// name these must follow, or git would act on whichever task has the old one. Every step may be repeated.

import { join } from "node:path";
import { resolveCommit } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { checkoutOf, type Repo } from "../../git/repo.ts";
import { repointSubmodules } from "../../git/submodules.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import type { PendingRestore } from "../journal.ts";
import { onShelf } from "./refill.ts";
import { type Kept, keptPath } from "./shelf.ts";

/** The files that may hold the branch's name, each with what stands before and after it there. */
const BRANCH_MENTIONS: [file: string, before: string, after: string][] = [
  ["rebase-merge/head-name", "^refs/heads/", "$"],
  ["rebase-apply/head-name", "^refs/heads/", "$"],
  ["rebase-merge/update-refs", "^refs/heads/", "$"],
  ["rebase-merge/git-rebase-todo", "^u(?:pdate-ref)? refs/heads/", "$"],
  ["BISECT_START", "^", "$"],
  ["MERGE_MSG", "^Merge .* into ", "$"],
  // `git switch -` reads these lines.
  ["logs/HEAD", "\tcheckout: moving from (?:\\S+ to )?", "(?: |$)"],
];

/** The worktree is in its place, and its git folder still on the shelf. */
export async function repoint(repo: Repo, kept: Kept, target: PendingRestore): Promise<void> {
  const gitDir = keptPath(repo, kept.id, "git");
  const rewrite = (file: string, [before, old, after]: string[], next: string): void => {
    const text = readRaw(join(gitDir, file));
    const changed = text?.replace(
      new RegExp(`(?<=${before})${RegExp.escape(old ?? "")}(?=${after})`, "gm"),
      () => next,
    );
    if (changed && changed !== text) writeAtomic(join(gitDir, file), changed);
  };
  const { branch, path } = kept.record;
  if (branch && target.branch && branch !== target.branch) {
    for (const [file, before, after] of BRANCH_MENTIONS) rewrite(file, [before, branch, after], target.branch);
  }
  if (path !== target.path) rewrite("config.worktree", ['= "?', path, '[/"]|$'], target.path);
  if (kept.gitDir !== target.gitDir) rewrite("config.worktree", ['= "?', kept.gitDir, '[/"]|$'], target.gitDir);
  await repointHead(repo, kept, target);
  if (path !== target.path || kept.gitDir !== target.gitDir)
    await repointSubmodules(gitDir, { path, gitDir: kept.gitDir }, target);
}

async function repointHead(repo: Repo, kept: Kept, { branch }: PendingRestore): Promise<void> {
  const { id, checkoutBranch, headCommit } = kept;
  if (checkoutBranch === null) return;
  if (checkoutBranch === kept.record.branch) {
    if (branch === checkoutBranch) return;
    await lockingGit(repo, ["symbolic-ref", "HEAD", `refs/heads/${branch}`], onShelf(repo, id));
  } else if (headCommit) {
    // The task was on some other branch. If that has moved, or is in use, HEAD goes back to the commit alone.
    const now = await resolveCommit(repo.root, `refs/heads/${checkoutBranch}`);
    if (now === headCommit && !checkoutOf(repo, checkoutBranch)) return;
    await lockingGit(repo, ["update-ref", "--no-deref", "HEAD", headCommit], onShelf(repo, id));
  }
}
