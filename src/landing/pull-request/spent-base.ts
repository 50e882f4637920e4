// A base is spent once it has itself been merged: what goes into it afterwards gets no further. GitHub moves a pull
// request off such a base only if the branch is deleted.

import { isAncestor, resolveCommit } from "../../git/git.ts";
import { defaultBranch, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { findMergedPulls, findOpenPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import { readBranchRules } from "../../github/rules.ts";
import { storedTask } from "../../model/tasks.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { store } from "../../platform/store/store.ts";
import { LONG_LIVED } from "../../tasks/stacks/shape.ts";
import { listTasks, type Task } from "../../tasks/task.ts";
import type { Hold } from "../gate/facts.ts";
import { lastLanding } from "../landed.ts";
import type { SpentBase } from "./record.ts";
import { fetchHead } from "./transfer.ts";

/** Asks nothing about the default branch. `tip` is the branch's commit on GitHub, as last fetched. */
export async function readSpentBase(
  { repo }: Task,
  github: GitHubRemote,
  branch: string,
  tip: string | null,
): Promise<SpentBase | null> {
  if (branch === defaultBranch(repo, await readRefs(repo))) return null;
  const parent = listTasks(repo).find((task) => task.branch === branch && task.ownsBranch);
  if (!parent && LONG_LIVED.test(branch)) return null;
  const local = parent ? await resolveCommit(repo.root, `refs/heads/${branch}`) : null;
  const landed = parent && lastLanding(parent);
  if (landed && local && (await isAncestor(repo.root, local, landed.head)))
    return { branch, head: landed.head, into: landed.base, isTask: true, at: null };

  const [merged, earlier] = await findMergedPulls(github, `${github.owner}:${branch}`);
  if (!merged || (await findOpenPull(github, `${github.owner}:${branch}`))) return null;
  const head = merged.head.sha;
  const isTask = parent !== undefined || hasLandedHere(repo, branch, head);
  const spent = { branch, head, into: merged.base.ref, isTask, at: merged.merged_at };
  await fetchHead(repo, github.remote, merged.number, spent.head);
  // A task that has gone on will be merged again, with whatever lands in it.
  if (local) return (await isAncestor(repo.root, local, spent.head)) ? spent : null;

  if (isTask) return spent;

  if (!tip || !(await isAncestor(repo.root, head, tip))) return null;
  if (earlier && (await isAncestor(repo.root, earlier.head.sha, head))) return null;
  const commit = merged.merge_commit_sha;
  const hasGoneOn = commit !== null && commit !== spent.head && (await isAncestor(repo.root, commit, tip));
  return hasGoneOn || (await readBranchRules(github, branch)).isProtected ? null : spent;
}

/** Whether a task that has since been removed landed that branch. */
function hasLandedHere(repo: Repo, branch: string, head: string): boolean {
  const sql = "SELECT task_id AS id FROM landings WHERE repo = ? AND head = ? AND task_id IS NOT NULL";
  const landed = store().query<{ id: string }, [string, string]>(sql).all(repo.root, head);
  return landed.map(({ id }) => storedTask(id)).some((task) => task?.ownsBranch && task.branch === branch);
}

/** The spent base in which a merge has left its commit. Null if the base took that commit along. */
export async function readStranding(
  task: Task,
  github: GitHubRemote,
  { base, baseCommit }: { base: string; baseCommit: string },
  mergedAt: string | null,
): Promise<SpentBase | null> {
  const tip = await resolveCommit(task.repo.root, `refs/remotes/${github.remote}/${base}`);
  const spent = await readSpentBase(task, github, base, tip);
  // The base may have been rewritten between the two merges.
  if (spent?.at && mergedAt && mergedAt < spent.at) return null;
  return spent && !(await isAncestor(task.repo.root, baseCommit, spent.head)) ? spent : null;
}

export function spentHold(number: number, { branch, into, isTask }: SpentBase, isMerged: boolean): Hold {
  const detail = isMerged
    ? `#${number} went into ${branch} after that was merged, so ${into} does not have it`
    : `the base of #${number}, ${branch}, was merged into ${into} already`;
  const byHand = isMerged
    ? `Open a pull request from ${branch} to ${into}.`
    : `Run: gh pr edit ${number} --base ${shellQuote(into)}; or, if ${branch} is to go on, merge ${into} into it.`;
  return { state: "blocked", detail, next: isTask ? `Landing takes it to ${into}.` : byHand };
}
