// A worktree's folder and its git folder name each other, by absolute or relative paths as the user has set git to.

import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { readRaw, writeAtomic } from "../platform/files.ts";
import { runSync } from "../platform/process.ts";
import type { Repo, Worktree } from "./repo.ts";

/** `toGitDir` is for the folder's `.git` file, and `toFolder` for the git folder's `gitdir`. */
export function linksBetween(repo: Repo, folder: string, gitDir: string): { toGitDir: string; toFolder: string } {
  const dotGit = join(folder, ".git");
  return usesRelativeLinks(repo)
    ? { toGitDir: relative(folder, gitDir), toFolder: relative(gitDir, dotGit) }
    : { toGitDir: gitDir, toFolder: dotGit };
}

export function linkWorktree(repo: Repo, folder: string, gitDir: string): void {
  const { toGitDir, toFolder } = linksBetween(repo, folder, gitDir);
  mkdirSync(folder, { recursive: true });
  pointAt(folder, toGitDir);
  writeAtomic(join(gitDir, "gitdir"), `${toFolder}\n`);
}

/** Makes an empty folder a checkout of `commit` whose git folder lies outside `worktrees/`, so that nothing lists it. */
export function linkUnlisted(
  { commonDir }: Pick<Repo, "commonDir">,
  { path, gitDir }: Pick<Worktree, "path" | "gitDir">,
  commit: string,
): void {
  // A repo in the reftable format keeps each worktree's HEAD in there.
  mkdirSync(join(gitDir, "reftable"));
  writeFileSync(join(gitDir, "commondir"), `${commonDir}\n`);
  writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);
  writeFileSync(join(path, ".git"), `gitdir: ${gitDir}\n`);
}

/**
 * Shows an unlisted checkout the history of the main one's submodules, with which one that both sides of a merge moved
 * along one line is no conflict. It must end before a user's command runs there: `git submodule update` would take them over.
 */
export function lendSubmodules({ commonDir }: Pick<Repo, "commonDir">, gitDir: string): Disposable {
  const link = join(gitDir, "modules");
  symlinkSync(join(commonDir, "modules"), link);
  return { [Symbol.dispose]: () => unlinkSync(link) };
}

/** Makes a checkout's `.git` lead to `gitDir`. What a kill leaves of this, the next call takes away. */
export function pointAt(checkout: string, gitDir: string): void {
  const [dotGit, partial, link] = [
    join(checkout, ".git"),
    join(checkout, ".git.coppice-partial"),
    `gitdir: ${gitDir}\n`,
  ];
  if (readRaw(dotGit) === link) {
    rmSync(partial, { force: true });
    return;
  }
  try {
    writeFileSync(partial, link);
    chmodSync(partial, statSync(dotGit, { throwIfNoEntry: false })?.mode ?? 0o644);
    renameSync(partial, dotGit);
  } catch (error) {
    // Every command that finds the link broken mends it, and another may have been first.
    if (readRaw(dotGit) !== link) throw error;
  }
}

/** A git that follows the setting notes the extension. An older one ignores it, and would prune a worktree so linked. */
function usesRelativeLinks({ commonDir }: Repo): boolean {
  return ["extensions.relativeWorktrees", "worktree.useRelativePaths"].every(
    (key) => runSync(["git", "--git-dir", commonDir, "config", "--type=bool", key], { cwd: "/" }).stdout === "true\n",
  );
}
