// `git worktree add` in three steps, so that only the first, short one holds the lock and the checkout is parallel.

import { cpSync, existsSync, lstatSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Checkout } from "../../git/checkout-safety.ts";
import { git, gitError, resolveCommit } from "../../git/git.ts";
import { lockingGit, tryLockingGit } from "../../git/locking.ts";
import { locate, type Repo } from "../../git/repo.ts";
import type { TaskDetails } from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { readRaw } from "../../platform/files.ts";
import { expandTilde } from "../../platform/paths.ts";
import { type Environment, findProgram, lastLine, run } from "../../platform/process.ts";
import { lockWorktrees } from "../journal.ts";
import type { StartPoint } from "./start-point.ts";

export type GitConfig = Map<string, string>;

/**
 * Makes the branch and an empty worktree, sparse if the checkout in `from` is. Returns its git folder.
 * `onNewBranch` is called once it is certain that no other command has made the branch meanwhile.
 */
export async function addWorktree(
  repo: Repo,
  from: string,
  path: string,
  start: StartPoint,
  config: GitConfig,
  onNewBranch: () => void,
): Promise<string> {
  const { branch, isNew, track, commit } = start;
  // Without --no-track a branch from origin/main would follow it, and a bare push could reach main.
  const what = isNew ? ["--no-track", "-b", branch, "--", path, commit] : ["--", path, branch];
  using _lock = await lockWorktrees(repo);
  if (isNew && (await hasBranch(repo, branch))) {
    throw failed(
      "branch-exists",
      `The branch ${branch} has just been made by another command.`,
      "See the tasks with: wt list",
    );
  }
  if (isNew) onNewBranch();
  await lockingGit(repo, ["worktree", "add", "--quiet", "--no-checkout", ...what], {
    cwd: from,
    refs: [`refs/heads/${branch}`],
  });
  if (track) {
    // Git's own --track refuses a branch that the clone's refspec leaves out.
    await lockingGit(repo, ["config", `branch.${branch}.remote`, track.remote]);
    await lockingGit(repo, ["config", `branch.${branch}.merge`, `refs/heads/${track.branch}`]);
  }
  const gitDir = locate(path)?.gitDir ?? "";
  shareFilterKeys(repo, gitDir);
  if (config.get("core.sparsecheckout") === "true") await inheritSparseness(from, path, gitDir, config);
  return gitDir;
}

/** git-crypt looks for its keys in the git folder of each checkout. With a link, locking the repository locks them all. */
export function shareFilterKeys({ commonDir }: Repo, gitDir: string): void {
  const keys = join(commonDir, "git-crypt");
  if (existsSync(keys)) symlinkSync(relative(gitDir, keys), join(gitDir, "git-crypt"));
}

/** That link is relative, so a git folder that has moved, or is about to move `to` another place, needs it anew. */
export function relinkFilterKeys({ commonDir }: Repo, gitDir: string, to = gitDir): void {
  const [link, draft] = [join(gitDir, "git-crypt"), join(gitDir, "git-crypt.new")];
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  rmSync(draft, { force: true });
  symlinkSync(relative(to, join(commonDir, "git-crypt")), draft);
  renameSync(draft, link);
}

/** A branch that was made a moment ago is a file of its own, so git is asked only where branches are not files. */
async function hasBranch({ root, commonDir }: Repo, branch: string): Promise<boolean> {
  if (existsSync(join(commonDir, "reftable"))) return (await resolveCommit(root, `refs/heads/${branch}`)) !== null;
  return readRaw(join(commonDir, "refs/heads", branch)) !== null;
}

/** With `held`, the commit that the index and the folder are known to hold, git looks only at the files that differ. */
export async function checkOut(
  repo: Repo,
  { path, gitDir }: Checkout,
  config: GitConfig,
  env?: Environment,
  held?: string,
): Promise<TaskDetails["checkout"]> {
  // File times come from a coarser clock than this one.
  const from = Date.now() - 20;
  const trees = held ? [held, "HEAD"] : ["HEAD"];
  const args = [...parallelCheckout(config), "read-tree", "--reset", "-u", "--no-recurse-submodules", ...trees];
  const result = await tryLockingGit(repo, args, { cwd: path, gitDir, env, mayPrompt: true });
  const needsLfs =
    result.code === 0
      ? /^[^#\n]*\sfilter=lfs\b/m.test(readRaw(join(path, ".gitattributes")) ?? "")
      : result.stderr.includes("lfs");
  if (needsLfs && !findProgram("git-lfs")) {
    throw failed(
      "no-lfs",
      "This repository uses Git LFS, and git-lfs is not installed.",
      "Install git-lfs, then run the command again.",
    );
  }
  if (result.code !== 0) throw gitError(args, result);
  return { from, to: Date.now() + 1 };
}

/** Zero workers means one for each core. */
function parallelCheckout(config: GitConfig): string[] {
  return config.has("checkout.workers") ? [] : ["-c", "checkout.workers=0"];
}

/** Runs the hook as `git worktree add` would. Returns a remark when it fails. */
export async function runPostCheckout(
  repo: Repo,
  from: string,
  path: string,
  commit: string,
  config: GitConfig,
): Promise<string[]> {
  const hook = resolve(
    from,
    expandTilde(config.get("core.hookspath") ?? join(repo.commonDir, "hooks")),
    "post-checkout",
  );
  if (!existsSync(hook) || !(statSync(hook).mode & 0o111)) return [];
  const { code, stderr } = await run(["/bin/sh", "-c", '"$0" "$@"', hook, "0".repeat(commit.length), commit, "1"], {
    cwd: path,
  });
  return code === 0 ? [] : [`The post-checkout hook exited ${code}: ${lastLine(stderr)}`];
}

/** Git does this itself from 2.36. */
async function inheritSparseness(from: string, path: string, gitDir: string, config: GitConfig): Promise<void> {
  const [source, target] = [
    join(locate(from)?.gitDir ?? "", "info/sparse-checkout"),
    join(gitDir, "info/sparse-checkout"),
  ];
  if (existsSync(target) || !existsSync(source)) return;
  cpSync(source, target);
  if (config.get("extensions.worktreeconfig") !== "true") return;
  for (const [key, value] of config)
    if (/^(core\.sparsecheckout|index\.sparse)/.test(key)) await git(path, ["config", "--worktree", key, value]);
}
