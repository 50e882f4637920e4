// Finds repositories and worktrees by reading git's own files. It starts no child, so hooks can afford it.

import { basename, dirname, join, resolve } from "node:path";
import { listFolder, readRaw, writeAtomic } from "../platform/files.ts";
import { existsSync, statSync } from "../platform/lazy-fs.ts";
import { realPath } from "../platform/paths.ts";
import { runSync } from "../platform/process.ts";

export type Repo = {
  /** The main checkout, or the folder of a bare clone. The store knows a repo by this path. */
  root: string;
  commonDir: string;
  bare: boolean;
  /** The root's base name in letters, digits and dashes, for naming rows. */
  slug: string;
};

export type Location = {
  repo: Repo;
  /** The top of the checkout that holds the folder; null at a bare root. */
  worktree: string | null;
  gitDir: string;
};

export type Worktree = {
  path: string;
  /** Its private folder under `<common dir>/worktrees`. */
  gitDir: string;
  /** What is checked out; null when HEAD is detached. */
  branch: string | null;
  /** The folder was deleted by hand, or what stands there now belongs to another repository. */
  missing: boolean;
};

const ROOT_NOTE = "coppice/root";

/** The repository around a folder, or null outside git. */
export function locate(folder: string): Location | null {
  for (let dir = realPath(folder); ; dir = dirname(dir)) {
    const linked = gitDirOf(dir);
    const gitDir = linked ?? (isGitDir(dir) ? dir : null);
    if (gitDir) {
      const pointer = readRaw(join(gitDir, "commondir"));
      const commonDir = pointer ? realPath(resolve(gitDir, pointer.trim())) : gitDir;
      const repo = describeRepo(commonDir, dir, linked !== null && !pointer);
      return { repo, gitDir, worktree: linked && (pointer || !repo.bare) ? dir : null };
    }
    if (dir === dirname(dir)) return null;
  }
}

/** The repository whose root this is. Null once it has been moved or deleted. */
export function repoRootedAt(root: string): Repo | null {
  const repo = root.startsWith("/") ? locate(root)?.repo : null;
  return repo?.root === root ? repo : null;
}

/** The repo's linked worktrees, the main checkout left out. */
export function linkedWorktrees(repo: Repo): Worktree[] {
  const folder = join(repo.commonDir, "worktrees");
  return listFolder(folder).flatMap((name) => {
    const gitDir = realPath(join(folder, name));
    const pointer = readRaw(join(gitDir, "gitdir"))?.replace(/\n$/, "");
    if (!pointer) return [];
    const path = realPath(dirname(resolve(gitDir, pointer)));
    return [{ path, gitDir, branch: checkedOutBranch(gitDir), missing: linkOf(path) !== gitDir }];
  });
}

/** The git folder that a linked worktree's `.git` file names, whether or not it exists. */
export function linkOf(folder: string): string | null {
  const target = /^gitdir: (.+?)\r?\n?$/s.exec(readRaw(join(folder, ".git")) ?? "")?.[1];
  return target ? realPath(resolve(folder, target)) : null;
}

/** Null when HEAD is detached. */
export function checkedOutBranch(gitDir: string): string | null {
  const branch = /^ref: refs\/heads\/(.+)/.exec(readRaw(join(gitDir, "HEAD")) ?? "")?.[1] ?? null;
  // The reftable format keeps the real HEAD in its tables.
  if (branch !== ".invalid") return branch;
  return runSync(["git", "--git-dir", gitDir, "branch", "--show-current"]).stdout.trim() || null;
}

/** The checkout, main or linked, that has this branch. */
export function checkoutOf(repo: Repo, branch: string): string | null {
  return checkoutsOf(repo, branch)[0] ?? null;
}

/** With --force, git lets several have one branch. */
export function checkoutsOf(repo: Repo, branch: string): string[] {
  const main = !repo.bare && checkedOutBranch(repo.commonDir) === branch ? [repo.root] : [];
  return [...main, ...linkedWorktrees(repo).flatMap((worktree) => (worktree.branch === branch ? worktree.path : []))];
}

/** Where the repo's own `.wt.jsonc`, `.wt-setup` and included files are read: never a task's copy. */
export function mainCheckout(repo: Repo): string {
  return (repo.bare && checkoutOf(repo, checkedOutBranch(repo.commonDir) ?? "")) || repo.root;
}

/** Lets a worktree find a main checkout that is apart from its git folder. */
export function noteRoot({ root, commonDir, bare }: Repo): void {
  if (bare || linkOf(root) !== commonDir || readRaw(join(commonDir, ROOT_NOTE)) === root) return;
  try {
    writeAtomic(join(commonDir, ROOT_NOTE), root, { durable: false });
  } catch {
    // A repository that cannot be written can still be looked at.
  }
}

/** There is a main checkout, but nothing says where. */
export function isMainCheckoutLost({ root, commonDir, bare }: Repo): boolean {
  return !bare && root === commonDir;
}

/** Coppice's private folder inside the repository. */
export function coppiceDir(repo: Repo, ...parts: string[]): string {
  return join(repo.commonDir, "coppice", ...parts);
}

function gitDirOf(dir: string): string | null {
  const dotGit = join(dir, ".git");
  if (!existsSync(dotGit)) return null;
  if (statSync(dotGit).isDirectory()) return isGitDir(dotGit) ? realPath(dotGit) : null;
  const gitDir = linkOf(dir);
  return gitDir && isGitDir(gitDir) ? gitDir : null;
}

function isGitDir(dir: string): boolean {
  return existsSync(join(dir, "HEAD")) && (existsSync(join(dir, "objects")) || existsSync(join(dir, "commondir")));
}

function describeRepo(commonDir: string, from: string, isRoot: boolean): Repo {
  // Git moves core.bare and core.worktree to config.worktree once any worktree is sparse.
  const config = ["config", "config.worktree"].map((name) => readRaw(join(commonDir, name)) ?? "").join("\n");
  const named = /^\s*worktree\s*=\s*("?)(.+?)\1\s*$/im.exec(config)?.[2];
  const bare = /^\s*bare\s*(=\s*"?(true|yes|on|1)\b|$)/im.test(config);
  const root = isRoot ? from : named ? resolve(commonDir, named) : findRoot(commonDir, from, bare);
  return { root, commonDir, bare, slug: repoSlug(root) };
}

/** With a separate git folder, git does not record where the main checkout is. Commands note it, and tasks lie in it. */
function findRoot(commonDir: string, from: string, bare: boolean): string {
  const noted = bare ? null : readRaw(join(commonDir, ROOT_NOTE));
  if (noted && gitDirOf(noted) === commonDir) return noted;
  if (gitDirOf(dirname(commonDir)) === commonDir) return dirname(commonDir);
  for (let dir = from; !bare && dir !== dirname(dir); dir = dirname(dir)) if (linkOf(dir) === commonDir) return dir;
  return commonDir;
}

/** Each byte outside `A-Za-z0-9-` becomes a dash, as in the rows that the shell tools made. */
export function repoSlug(root: string): string {
  return Buffer.from(basename(root))
    .toString("latin1")
    .replace(/[^A-Za-z0-9-]/g, "-");
}
