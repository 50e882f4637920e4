import { git, gitError } from "../git/git.ts";
import type { Operation } from "../git/operation.ts";
import { howToEnd, inProgress, openOperation } from "../git/operation.ts";
import { readRefs } from "../git/refs.ts";
import { takeLease } from "../model/leases.ts";
import { changeTask } from "../model/tasks.ts";
import { failed, refused } from "../platform/errors.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { listSome } from "../platform/text.ts";
import { fetchBase } from "./fetch.ts";
import { recoverRepo } from "./recovery.ts";
import { followParents } from "./stack.ts";
import { startRemarks } from "./status/start.ts";
import { readState } from "./status/status.ts";
import { hasWorkInMerges, mergeOfBase, rebaseOntoBase } from "./take-in.ts";
import { refreshTask, requireFolder, restatingAdvice, type Task } from "./task.ts";
import { updateCheckout } from "./update-checkout.ts";

export type Synced = { name: string; base: string; method: "rebase" | "merge"; updated: boolean; commit: string };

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
  const { name, repo, path } = task;
  using _lease = takeLease(task, "write", "wt sync");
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
  if (fetch) remarks.push(...((await fetchBase(repo, await readRefs(repo), task.base)) ?? []));
  const { standing, changes } = await readState(task);
  if (changes?.length) {
    throw refused(
      "dirty",
      `"${name}" has uncommitted changes (${listSome(changes.map((change) => change.path))}).`,
      "Commit them, then sync again.",
    );
  }
  const { tip, base, start } = standing;
  if (!tip || !base || standing.merged === "?")
    throw failed("no-base", `Cannot sync "${name}": ${standing.why}.`, "Rebase it with git.");
  if (standing.behind === 0 && start === null)
    return { synced: { name, base: base.name, method: wanted, updated: false, commit: tip.commit }, remarks };

  const meeting = { head: tip.commit, base: base.commit, start };
  const method = wanted === "rebase" && !(await hasWorkInMerges(repo, meeting)) ? "rebase" : "merge";
  if (method !== wanted) remarks.push(`A merge commit of "${name}" holds changes that a rebase would drop.`);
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
  changeTask(task.id, "synced", `with ${base.name}`, { fork: base.commit, parent: null });
  return {
    synced: { name, base: base.name, method, updated: true, commit: await git(path, ["rev-parse", "HEAD"]) },
    remarks: [...remarks, ...result.remarks, ...(await startRemarks(task, base, start))],
  };
}

function howToGoOn(path: string, operation: Operation): string {
  if (operation === "bisect") return `In ${path}, end it with ${howToEnd(operation)}.`;
  return `In ${path}, resolve and add the files, then run git ${operation} --continue; or go back with git ${operation} --abort.`;
}
