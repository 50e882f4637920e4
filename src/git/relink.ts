// Joins a worktree's folder and its git folder again after one was moved or copied without git's knowledge.

import { basename, dirname, join, resolve } from "node:path";
import { listFolder, readRaw } from "../platform/files.ts";
import { realPath } from "../platform/paths.ts";
import { runSync } from "../platform/process.ts";
import { linkWorktree } from "./links.ts";
import type { Repo, Worktree } from "./repo.ts";
import { coppiceDir, linkOf, locate } from "./repo.ts";

/** True when it joined any. A relative link loses its folder when the repo moves alone, so `lastSeenAt` is asked too. */
export function relinkWorktrees(
  repo: Repo,
  worktrees: Worktree[],
  lastSeenAt: (gitDir: string) => string | null,
): boolean {
  const relinked = worktrees.filter(({ path, gitDir, missing }) => {
    const folder =
      missing &&
      [...placesToLook(repo, path), lastSeenAt(gitDir) ?? path].find((candidate) => isStrayOf(gitDir, candidate));
    if (!folder) return false;
    linkWorktree(repo, folder, gitDir);
    return true;
  });
  return relinked.length > 0;
}

/** Where it would be had it travelled with the repo, where it was, beside that, and around the caller. */
function placesToLook(repo: Repo, path: string): string[] {
  const parts = path.split("/");
  const tails = parts.map((_, index) => parts.slice(index).join("/"));
  const beside = listFolder(dirname(path)).flatMap((name) => (name.startsWith(".") ? [] : join(dirname(path), name)));
  const travelled = [repo.root, dirname(repo.root)].flatMap((top) => tails.map((tail) => join(top, tail)));
  return [...travelled, path, ...beside, locate(".")?.worktree ?? path];
}

/** The folder names this git folder, or its namesake where the repo used to be, and no git folder claims it. */
function isStrayOf(gitDir: string, folder: string): boolean {
  const link = linkOf(folder);
  if (link === null || link === gitDir) return link !== null;
  if (basename(link) !== basename(gitDir) || basename(dirname(link)) !== "worktrees") return false;
  const claimed = readRaw(join(link, "gitdir"))?.replace(/\n$/, "");
  return !claimed || realPath(dirname(resolve(link, claimed))) !== realPath(folder);
}

/** A team member's own git config names the file of excludes beside it, which git takes only by its absolute path. */
export function repointExcludes(repo: Repo): void {
  for (const member of listFolder(coppiceDir(repo, "members"))) {
    const folder = coppiceDir(repo, "members", member);
    runSync(["git", "config", "--file", join(folder, "config"), "core.excludesFile", join(folder, "exclude")], {
      cwd: "/",
    });
  }
}
