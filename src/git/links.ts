// A worktree's folder and its git folder name each other, by absolute or relative paths as the user has set git to.

import { join, relative } from "node:path";
import { writeAtomic } from "../platform/files.ts";
import { runSync } from "../platform/process.ts";
import type { Repo } from "./repo.ts";

/** `toGitDir` is for the folder's `.git` file, and `toFolder` for the git folder's `gitdir`. */
export function linksBetween(repo: Repo, folder: string, gitDir: string): { toGitDir: string; toFolder: string } {
  const dotGit = join(folder, ".git");
  return usesRelativeLinks(repo)
    ? { toGitDir: relative(folder, gitDir), toFolder: relative(gitDir, dotGit) }
    : { toGitDir: gitDir, toFolder: dotGit };
}

export function linkWorktree(repo: Repo, folder: string, gitDir: string): void {
  const { toGitDir, toFolder } = linksBetween(repo, folder, gitDir);
  writeAtomic(join(folder, ".git"), `gitdir: ${toGitDir}\n`);
  writeAtomic(join(gitDir, "gitdir"), `${toFolder}\n`);
}

/** A git that follows the setting notes the extension. An older one ignores it, and would prune a worktree so linked. */
function usesRelativeLinks({ commonDir }: Repo): boolean {
  return ["extensions.relativeWorktrees", "worktree.useRelativePaths"].every(
    (key) => runSync(["git", "--git-dir", commonDir, "config", "--type=bool", key], { cwd: "/" }).stdout === "true\n",
  );
}
