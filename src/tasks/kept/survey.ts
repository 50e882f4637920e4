// What would be kept of a task, were it removed now.

import { join } from "node:path";
import type { Change } from "../../git/changes.ts";
import { git, readGitConfig, splitNul } from "../../git/git.ts";
import { isRegenerable } from "../regenerable.ts";
import type { Task } from "../task.ts";
import { briefOf } from "../task.ts";
import type { Contents } from "./keep.ts";
import { recordToKeep } from "./record.ts";
import type { Kept } from "./shelf.ts";

/** `entries` is its `git status`, ignored files included, as of `readAt`. `head` is the commit that is checked out. */
export type Seen = {
  entries: Change[];
  readAt: number;
  tip: string | null;
  head: string | null;
  deletesBranch: boolean;
};

export async function surveyKept(
  task: Task,
  { entries, readAt, tip, head, deletesBranch }: Seen,
): Promise<{ kept: Kept; contents: Contents }> {
  const { repo, path, branch, missing } = task;
  const [index, config] = await Promise.all([readIndex(task), readGitConfig(repo.root)]);
  const changes = entries.filter(({ state }) => state !== "!!");
  const kept: Kept = {
    format: 1,
    id: `${Date.now()}-${task.name.replace(/[^\w-]/g, "-")}`,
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
    dropped: entries.flatMap(({ state, path: entry }) =>
      state === "!!" && isRegenerable(join(path, entry.replace(/\/$/, ""))) ? [entry.replace(/\/$/, "")] : [],
    ),
  };
  return { kept, contents: contentsOf(index, missing ? null : changes, readAt) };
}

type IndexEntry = { tag: string; mode: string; object: string; path: string };

async function readIndex(task: Task): Promise<IndexEntry[]> {
  const output = await git(task.repo.root, ["--git-dir", task.gitDir, "ls-files", "-z", "-v", "--stage"]);
  return splitNul(output).map((line) => {
    const tab = line.indexOf("\t");
    return { tag: line.charAt(0), mode: line.slice(2, 8), object: line.slice(9, tab - 2), path: line.slice(tab + 1) };
  });
}

/** With the folder gone git cannot say what was staged, so the whole index is pinned. */
function contentsOf(index: IndexEntry[], changes: Change[] | null, readAt: number): Contents {
  const files = index.filter(({ mode }) => mode !== "160000");
  const changed = new Set(changes?.map((change) => change.path));
  return {
    // Any tag but H marks a conflict, or a file whose changes git was told not to see.
    cleanFiles: files.flatMap(({ tag, path }) =>
      tag === "H" && !changed.has(path) && !path.includes("\uFFFD") ? [path] : [],
    ),
    stagedBlobs: changes ? changes.flatMap((change) => change.stagedBlobs) : files.map(({ object }) => object),
    readAt,
  };
}
