import { git, gitError } from "../git/git.ts";
import type { Operation } from "../git/operation.ts";
import { howToEnd, inProgress, openOperation } from "../git/operation.ts";
import { lockingGit } from "../git/locking.ts";
import { readReflog } from "../git/reflog.ts";
import { localBranch, type Refs, readRefs, upstreamOf } from "../git/refs.ts";
import { takeLease } from "../model/leases.ts";
import { changeTask } from "../model/tasks.ts";
import { failed, refused } from "../platform/errors.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { listSome } from "../platform/text.ts";
import type { Tip } from "./base.ts";
import { fetchBase } from "./fetch.ts";
import { recoverRepo } from "./recovery.ts";
import { followParents } from "./stack.ts";
import { parentName } from "./stacks/shape.ts";
import { compareCommits } from "./status/compare.ts";
import { readStanding } from "./status/standing.ts";
import { type Start, startRemarks } from "./status/start.ts";
import { readUncommitted } from "./uncommitted.ts";
import { hasWorkInMerges, mergeOfBase, rebaseOntoBase } from "./take-in.ts";
import { refreshTask, requireFolder, restatingAdvice, type Task } from "./task.ts";
import { updateCheckout } from "./update-checkout.ts";

export type Synced = { name: string; base: string; method: "rebase" | "merge"; updated: boolean; commit: string };

/** `isLevel`: the task lies on that base already. */
export type Course = { head: string; base: Tip; start: Start | null; isLevel: boolean };

/** Brings a task up to date with its base. On a conflict git's operation stays open for the person to finish. */
export async function syncTask(
  named: Task,
  wanted: Synced["method"],
  fetch: boolean,
): Promise<{ synced: Synced; remarks: string[] }> {
  const remarks = await recoverRepo(named.repo);
  await followParents(named.repo);
  const task = refreshTask(named);
  requireFolder(task);
  using _lease = takeLease(task, "write", "wt sync");
  await requireAtRest(task);
  if (fetch) remarks.push(...((await fetchBase(task.repo, await readRefs(task.repo), task.base)) ?? []));
  const { synced, remarks: more } = await takeInBase(task, wanted);
  return { synced, remarks: [...remarks, ...more] };
}

/** Throws unless its worktree can be rebased. */
export async function requireAtRest(task: Task): Promise<void> {
  const { name, path } = task;
  requireFolder(task);
  if (task.rulesLost)
    throw refused("rules-lost", `The base of "${name}" is not known for certain.`, restatingAdvice(task));
  const open = openOperation(task);
  if (open) throw refused("in-progress", `A${inProgress(open).slice(1)} in "${name}".`, howToGoOn(path, open));
  if (task.checkoutBranch !== task.branch) {
    throw refused(
      "off-branch",
      `HEAD of "${name}" is off its branch.`,
      `Switch back: git -C ${shellQuote(path)} switch ${shellQuote(task.branch ?? "")}`,
    );
  }
  const { work } = await readUncommitted(task);
  if (work.length > 0) {
    throw refused(
      "dirty",
      `"${name}" has uncommitted changes (${listSome(work.map((change) => change.path))}).`,
      "Commit them, then run this again.",
    );
  }
}

/** What a sync would go by: `onto` if given, and else the side of its base that the task is measured against. */
export async function readCourse(task: Task, onto?: Tip): Promise<Course> {
  const refs = await readRefs(task.repo);
  const standing = await readStanding(task, refs);
  const { tip, behind, start } = standing;
  if (!tip || !standing.base || standing.merged === "?")
    throw failed("no-base", `Cannot sync "${task.name}": ${standing.why}.`, "Rebase it with git.");
  const base = onto ?? (await rewrittenParent(task, refs)) ?? standing.base;
  const found = base === standing.base
    ? { behind, start }
    : await compareCommits({ task, tip: tip.commit, base, others: [] });
  return { head: tip.commit, base, start: found.start, isLevel: found.behind === 0 && found.start === null };
}

/** Hold its write lease, after `requireAtRest`. */
export async function takeInBase(
  task: Task,
  wanted: Synced["method"],
  onto?: Tip,
): Promise<{ synced: Synced; remarks: string[] }> {
  const { name, repo, path } = task;
  const { head, base, start, isLevel } = await readCourse(task, onto);
  if (isLevel) return { synced: { name, base: base.name, method: wanted, updated: false, commit: head }, remarks: [] };

  const meeting = { head, base: base.commit, start };
  const method = wanted === "rebase" && !(await hasWorkInMerges(repo, meeting)) ? "rebase" : "merge";
  const remarks = method === wanted ? [] : [`A merge commit of "${name}" holds changes that a rebase would drop.`];
  const message = `Merge ${base.name} into ${task.branch ?? name}`;
  const update =
    method === "rebase"
      ? await rebaseOntoBase(repo, meeting)
      : await mergeOfBase(task, meeting, { message, staysOpen: false });
  const result = await updateCheckout(repo, task, update);
  if (result.conflicts.length > 0) {
    const cause = `"${name}" conflicts with ${base.name} in ${listSome(result.conflicts, 20)}.`;
    throw failed("conflict", [cause, ...result.remarks].join(" "), howToGoOn(path, method));
  }
  if (result.code !== 0) throw gitError(update.args, result);
  noteSynced(task, base);
  return {
    synced: { name, base: base.name, method, updated: true, commit: await git(path, ["rev-parse", "HEAD"]) },
    remarks: [...remarks, ...result.remarks, ...(await startRemarks(task, base, start))],
  };
}

export function noteSynced({ id }: Task, base: Tip): void {
  changeTask(id, "synced", `with ${base.name}`, { fork: base.commit, parent: null });
}

/** Takes back the rebase or merge that a sync has left at a conflict. Hold its write lease. */
export async function abortSync(task: Task): Promise<void> {
  const { repo, path: cwd, gitDir, branch } = task;
  const open = openOperation(task);
  if (open) await lockingGit(repo, [open, "--abort"], { cwd, gitDir, refs: [`refs/heads/${branch}`] });
}

/** The parent's own branch, if that has moved on from what was pushed of it: what it has dropped since is gone on purpose. */
async function rewrittenParent(task: Task, refs: Refs): Promise<Tip | undefined> {
  const { repo, base } = task;
  const [local, pushed] = [localBranch(refs, base), upstreamOf(refs, base ?? "")];
  if (!local || !pushed || local.commit === pushed.commit || parentName(task, refs) === null) return undefined;
  const visited = await readReflog(repo, repo.commonDir, local.ref);
  return visited.some(({ commit }) => commit === pushed.commit) ? local : undefined;
}

function howToGoOn(path: string, operation: Operation): string {
  if (operation === "bisect") return `In ${path}, end it with ${howToEnd(operation)}.`;
  return `In ${path}, resolve and add the files, then run git ${operation} --continue; or go back with git ${operation} --abort.`;
}
