// What would be kept of a task, were it removed now.

import type { Change } from "../../git/changes.ts";
import { git, readGitConfig, splitNul } from "../../git/git.ts";
import { briefOf } from "../../model/tasks.ts";
import { regenerableAmong } from "../regenerable.ts";
import type { Task } from "../task.ts";
import type { Contents } from "./keep.ts";
import { recordToKeep } from "./record.ts";
import { type Kept, keptId } from "./shelf.ts";

/** `entries` is its `git status`, ignored files included. `head` is the commit that is checked out. */
export type Seen = {
  entries: Change[];
  tip: string | null;
  head: string | null;
  deletesBranch: boolean;
};

export async function surveyKept(
  task: Task,
  { entries, tip, head, deletesBranch }: Seen,
): Promise<{ kept: Kept; contents: Contents }> {
  const { repo, path, branch, missing } = task;
  const ignored = entries.flatMap((entry) => (entry.state === "!!" ? [entry.path.replace(/\/$/, "")] : []));
  const [files, config, dropped] = await Promise.all([
    remakeableFiles(task),
    readGitConfig(repo.root),
    regenerableAmong(path, ignored),
  ]);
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
  const changed = new Set(changes.map((change) => change.path));
  return { kept, contents: { cleanFiles: files.filter((file) => !changed.has(file)) } };
}

/**
 * The tracked files that a checkout gives back. A filter may hide part of a file from git, or need a key or a server
 * to make it again, so such a file counts only when the folder is gone and nothing better is left.
 */
async function remakeableFiles({ repo, path, gitDir, missing }: Task): Promise<string[]> {
  const args = ["ls-files", "-z", "-v", "--stage"];
  const output = await (missing
    ? git(repo.root, ["--git-dir", gitDir, ...args])
    : git(path, [...args, ":(attr:!filter)"], { env: { GIT_LITERAL_PATHSPECS: undefined } }));
  // Any tag but H marks a conflict, or a file whose changes git was told not to see. Mode 160000 is a submodule.
  return splitNul(output).flatMap((line) =>
    /^H 1[02]/.test(line) && !line.includes("\uFFFD") ? [line.slice(line.indexOf("\t") + 1)] : [],
  );
}
