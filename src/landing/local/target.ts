import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, isAncestor, tryGit } from "../../git/git.ts";
import { localBranch, type Refs, upstreamOf } from "../../git/refs.ts";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { withTilde } from "../../platform/paths.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { REPO_SETTINGS_FILE } from "../../settings/settings.ts";
import { baseBranch } from "../../tasks/base.ts";
import type { Task } from "../../tasks/task.ts";
import { blocked, type Hold } from "../gate/facts.ts";

/** The local branch to move. It is at `current`; the task goes on top of `onto`, which contains that. */
export type BaseTarget = { branch: string; current: string; onto: string };

/** Commits fetched from the base's remote go in as they are, never folded into a task's squash. */
export async function findTarget(task: Task, refs: Refs, head: string): Promise<BaseTarget | Hold> {
  const { root } = task.repo;
  const branch = baseBranch(task.repo, refs, task.base);
  if (branch === null) return notBranchHold(task);
  const [current, upstream] = [localBranch(refs, branch)?.commit, upstreamOf(refs, branch)];
  if (!current) return absentBranchHold(branch, upstream?.name ?? task.base ?? branch);
  if (await hasUnreadSettings(task.repo, current)) {
    return blocked(
      `${branch} has a ${REPO_SETTINGS_FILE}, but ${withTilde(mainCheckout(task.repo))}, where it is read, has none`,
      `Check out ${branch} there, or copy the file.`,
    );
  }
  if (!upstream || (await isAncestor(root, upstream.commit, current))) return { branch, current, onto: current };
  if (await isAncestor(root, current, upstream.commit)) return { branch, current, onto: upstream.commit };

  const borrowed = await git(root, ["merge-base", head, upstream.commit]).catch(() => current);
  if (await isAncestor(root, borrowed, current)) return { branch, current, onto: current };
  return blocked(
    `it holds commits of ${upstream.name}, from which ${branch} has diverged`,
    `Merge ${upstream.name} into ${branch} first.`,
  );
}

export function notBranchHold({ base }: Task): Hold {
  return blocked(`its base ${base} is not a branch`, "Merge it with git.");
}

export function absentBranchHold(branch: string, remoteSide: string): Hold {
  return blocked(
    `there is no local branch ${branch}`,
    `Make it with: ${shellLine(["git", "branch", branch, remoteSide])}`,
  );
}

/** In a bare clone, or with an old branch checked out, the repo's checks would otherwise be skipped unnoticed. */
async function hasUnreadSettings(repo: Repo, base: string): Promise<boolean> {
  if (existsSync(join(mainCheckout(repo), REPO_SETTINGS_FILE))) return false;
  return (await tryGit(repo.root, ["cat-file", "-e", `${base}:${REPO_SETTINGS_FILE}`])).code === 0;
}
