import { git, gitError, isAncestor } from "../git/git.ts";
import type { Operation } from "../git/operation.ts";
import { howToEnd, inProgress, openOperation } from "../git/operation.ts";
import { readReflog } from "../git/reflog.ts";
import { localBranch, type Refs, readRefs, upstreamOf } from "../git/refs.ts";
import { takeLease } from "../model/leases.ts";
import { changeTask } from "../model/tasks.ts";
import { failed, refused, type WtError } from "../platform/errors.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { listSome } from "../platform/text.ts";
import type { Tip } from "./base.ts";
import { fetchBase } from "./fetch.ts";
import { recoverRepo } from "./recovery.ts";
import { inMember } from "./set.ts";
import { followParents } from "./stack.ts";
import { parentName } from "./stacks/shape.ts";
import { compareCommits } from "./status/compare.ts";
import { compareWith, readStanding } from "./status/standing.ts";
import { type Start, startRemarks } from "./status/start.ts";
import { hasWorkInMerges, lostToDrivers, mergeOfBase, rebaseOntoBase } from "./take-in.ts";
import { refreshTask, requireFolder, restatingAdvice, type Task } from "./task.ts";
import { readUncommitted } from "./uncommitted.ts";
import { updateCheckout } from "./update-checkout.ts";

export type Synced = { name: string; base: string; method: "rebase" | "merge"; updated: boolean; commit: string };

/** With `conflicts`, its branch has not moved. */
export type Taken = { synced: Synced; conflicts: string[]; remarks: string[] };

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
  const taken = await takeInBase(task, await readCourse(task), wanted);
  if (taken.conflicts.length > 0) throw stoppedAt(task, taken);
  return { synced: taken.synced, remarks: [...remarks, ...taken.remarks] };
}

/** For the members of a set. Each is judged before the first is changed, so a refusal syncs none. */
export async function* syncEach(
  tasks: Task[],
  wanted: Synced["method"],
  fetch: boolean,
): AsyncGenerator<{ task: Task; synced: Synced; remarks: string[] }> {
  for (const task of tasks.length > 1 ? tasks : []) {
    await inMember(task, async () => {
      using _lease = takeLease(task, "write", "wt sync");
      await requireAtRest(task);
    });
  }
  for (const task of tasks) yield { task, ...(await inMember(task, () => syncTask(task, wanted, fetch))) };
}

export function describeSync({
  name,
  base,
  method,
  updated,
}: Omit<Synced, "base" | "commit"> & { base: string | null }): string {
  if (!updated) return `${name} is up to date with ${base}`;
  return method === "merge" ? `Merged ${base} into ${name}` : `Rebased ${name} onto ${base}`;
}

/** For a conflict that was left open. */
export function stoppedAt({ name, path }: Task, { synced, conflicts, remarks }: Taken): WtError {
  const cause = `"${name}" conflicts with ${synced.base} in ${listSome(conflicts)}.`;
  return failed("conflict", [cause, ...remarks].join(" "), howToGoOn(path, synced.method));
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
  const { tip } = standing;
  if (!tip || !standing.base || standing.merged === "?")
    throw failed("no-base", `Cannot sync "${task.name}": ${standing.why}.`, "Rebase it with git.");
  const parent = onto ? undefined : await parentTip(task, refs);
  const base = onto ?? parent ?? standing.base;
  const found = onto
    ? await compareWith(task, tip.commit, onto, refs)
    : parent
      ? await compareCommits({ task, tip: tip.commit, base, others: [] })
      : standing;
  return { head: tip.commit, base, start: found.start, isLevel: found.behind === 0 && found.start === null };
}

/**
 * Hold its write lease, after `requireAtRest`. A conflict stays open for somebody to resolve, unless it `backsOut`.
 * With `expectsDrop`, it goes without saying that the old base's commits are left out.
 */
export async function takeInBase(
  task: Task,
  { head, base, start, isLevel }: Course,
  wanted: Synced["method"],
  { backsOut = false, expectsDrop = false } = {},
): Promise<Taken> {
  const { name, repo, path } = task;
  const asItIs = { name, base: base.name, method: wanted, updated: false, commit: head };
  if (isLevel) return { synced: asItIs, conflicts: [], remarks: [] };

  const meeting = { head, base: base.commit, start };
  const method = wanted === "rebase" && !(await hasWorkInMerges(repo, meeting)) ? "rebase" : "merge";
  const remarks = method === wanted ? [] : [`A merge commit of "${name}" holds changes that a rebase would drop.`];
  const lost = await lostToDrivers(repo, meeting, method === "rebase" ? "base" : "task");
  if (lost.own.length > 0) {
    throw refused(
      "merge-driver",
      `A merge driver would drop the changes of "${name}" to ${listSome(lost.own)}.`,
      `Take them out of the task, or keep its version in place of that of ${base.name}: wt sync ${name}${method === "rebase" ? " --merge" : ""}`,
    );
  }
  if (lost.ofBase.length > 0)
    remarks.push(
      `A merge driver left out the changes of ${base.name} to ${listSome(lost.ofBase)}, so landing "${name}" will undo them.`,
    );
  const message = `Merge ${base.name} into ${task.branch ?? name}`;
  const update =
    method === "rebase"
      ? await rebaseOntoBase(repo, meeting)
      : await mergeOfBase(task, meeting, { message, staysOpen: false });
  const result = await updateCheckout(repo, task, { ...update, backsOut });
  const { conflicts } = result;
  if (conflicts.length > 0) return { synced: { ...asItIs, method }, conflicts, remarks: result.remarks };
  if (result.code !== 0) throw gitError(update.args, result);
  noteSynced(task, base);
  return {
    synced: { name, base: base.name, method, updated: true, commit: await git(path, ["rev-parse", "HEAD"]) },
    conflicts,
    remarks: [
      ...remarks,
      ...result.remarks,
      ...(expectsDrop && start?.why === "dropped" ? [] : await startRemarks(task, base, start)),
    ],
  };
}

export function noteSynced({ id }: Task, base: Tip): void {
  changeTask(id, "synced", `with ${base.name}`, { fork: base.commit, parent: null });
}

/** A parent task's own branch, unless that is only behind what was pushed of it: what it has dropped is gone on purpose. */
async function parentTip(task: Task, refs: Refs): Promise<Tip | undefined> {
  const { repo, base } = task;
  const [local, pushed] = [localBranch(refs, base), upstreamOf(refs, base ?? "")];
  if (!local || !pushed || local.commit === pushed.commit || parentName(task, refs) === null) return undefined;
  if (!(await isAncestor(repo.root, local.commit, pushed.commit))) return local;
  const visited = await readReflog(repo, repo.commonDir, local.ref);
  return visited.some(({ commit }) => commit === pushed.commit) ? local : undefined;
}

function howToGoOn(path: string, operation: Operation): string {
  if (operation === "bisect") return `In ${path}, end it with ${howToEnd(operation)}.`;
  return `In ${path}, resolve and add the files, then run git ${operation} --continue; or go back with git ${operation} --abort.`;
}
