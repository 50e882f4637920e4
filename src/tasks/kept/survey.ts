// What would be kept of a task, were it removed now.

import type { Change } from "../../git/changes.ts";

import { briefOf } from "../../model/tasks.ts";
import { regenerableAmong } from "../regenerable.ts";
import type { Task } from "../task.ts";
import type { Contents } from "./keep.ts";
import { recordToKeep } from "./record.ts";
import { type Kept, keptId } from "./shelf.ts";

/** `entries` is its `git status`, ignored files included. `head` is the commit that is checked out. */
type Seen = {
  entries: Change[];
  /** The index's stamp from before `entries` were read, if they were. */
  index: string | undefined;
  tip: string | null;
  head: string | null;
  deletesBranch: boolean;
  config: Map<string, string>;
};

export async function surveyKept(
  task: Task,
  { entries, index, tip, head, deletesBranch, config }: Seen,
): Promise<{ kept: Kept; contents: Contents }> {
  const { path, branch, missing } = task;
  const ignored = entries.flatMap((entry) => (entry.state === "!!" ? [entry.path.replace(/\/$/, "")] : []));
  const dropped = await regenerableAmong(path, ignored);
  const changes = entries.filter(({ state }) => state !== "!!");
  const kept: Kept = {
    format: 1,
    id: keptId(task.name),
    record: recordToKeep(task),
    brief: briefOf(task),
    gitDir: task.gitDir,
    branchCommit: (branch && tip) || null,
    deletesBranch,
    branchConfig: [...config].filter(([key]) => key.slice(0, key.lastIndexOf(".")) === `branch.${branch}`),
    checkoutBranch: task.checkoutBranch,
    headCommit: head,
    missing,
    dirty: changes.length,
    dropped,
    umask: process.umask(),
  };
  const unstagedAt = changes.every(({ state }) => /^(\?\?|\.[MDT])$/.test(state)) ? index : undefined;
  return { kept, contents: { changed: changes.map((change) => change.path), unstagedAt } };
}
