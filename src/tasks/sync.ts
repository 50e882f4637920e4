import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, gitError, splitNul, tryGit } from "../git/git.ts";
import { readRefs } from "../git/refs.ts";
import { takeLease } from "../model/leases.ts";
import { changeTask } from "../model/tasks.ts";
import { failed, refused } from "../platform/errors.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { listSome } from "../platform/text.ts";
import { baseUpstream, fetchBranch } from "./base.ts";
import { baseToMerge } from "./status/landed-head.ts";
import { readState } from "./status/status.ts";
import { requireFolder, restatingAdvice, type Task } from "./task.ts";

export type Synced = { name: string; base: string; method: "rebase" | "merge"; updated: boolean; commit: string };

const IN_PROGRESS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
};

/** Brings a task up to date with its base. On a conflict git's operation stays open for the person to finish. */
export async function syncTask(
  task: Task,
  method: Synced["method"],
  fetch: boolean,
): Promise<{ synced: Synced; remarks: string[] }> {
  requireFolder(task);
  const { name, repo, path } = task;
  using _lease = takeLease(task, "write", "wt sync");
  if (task.rulesLost)
    throw refused("rules-lost", `The base of "${name}" is not known for certain.`, restatingAdvice(task));
  const open = openOperation(task);
  if (open) throw refused("in-progress", `A ${open} is in progress in "${name}".`, howToGoOn(path, open));
  if (task.checkoutBranch !== task.branch) {
    throw refused(
      "off-branch",
      `HEAD of "${name}" is off its branch.`,
      `Switch back: git -C ${shellQuote(path)} switch ${task.branch}`,
    );
  }
  const upstream = fetch ? baseUpstream(repo, await readRefs(repo), task.base) : undefined;
  const remarks = upstream ? await fetchBranch(repo, upstream) : [];
  const { standing, changes } = await readState(task);
  if (changes?.length) {
    throw refused(
      "dirty",
      `"${name}" has uncommitted changes (${listSome(changes.map((change) => change.path))}).`,
      "Commit them, then sync again.",
    );
  }
  if (!standing.base || standing.merged === "?")
    throw failed("no-base", `Cannot sync "${name}": ${standing.why}.`, "Rebase it with git.");

  const updated = standing.behind !== 0;
  if (updated) {
    const { base, landed } = standing;
    const message = `Merge ${base.name} into ${task.branch ?? name}`;
    const upstream = await baseToMerge(repo, base.commit, landed);
    const how =
      method === "rebase"
        ? ["-c", "rebase.updateRefs=false", "rebase", "--onto", base.commit, upstream]
        : ["merge", "--ff", "-m", message, upstream];
    const result = await tryGit(path, how);
    const conflicts = result.code === 0 ? [] : await unmergedFiles(path);
    if (conflicts.length > 0) {
      throw failed(
        "conflict",
        `"${name}" conflicts with ${standing.base.name} in ${listSome(conflicts, 20)}.`,
        howToGoOn(path, method),
      );
    }
    if (result.code !== 0) throw gitError(how, result);
    changeTask(task.id, "synced", `with ${base.name}`, { fork: base.commit });
  }
  return {
    synced: { name, base: standing.base.name, method, updated, commit: await git(path, ["rev-parse", "HEAD"]) },
    remarks,
  };
}

/** The rebase, merge or cherry-pick that has stopped in a task's worktree. */
export function openOperation({ gitDir }: Task): string | undefined {
  return Object.entries(IN_PROGRESS).find(([file]) => existsSync(join(gitDir, file)))?.[1];
}

/** The files that a stopped merge or rebase has left in conflict. */
export async function unmergedFiles(checkout: string): Promise<string[]> {
  return splitNul(await git(checkout, ["diff", "--name-only", "--diff-filter=U", "-z"]));
}

function howToGoOn(path: string, operation: string): string {
  return `In ${path}, resolve and add the files, then run git ${operation} --continue; or go back with git ${operation} --abort.`;
}
