// What git can leave stopped in a checkout, and how a person goes on from there.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readRaw } from "../platform/files.ts";
import { runSync } from "../platform/process.ts";
import { linkedWorktrees, type Repo } from "./repo.ts";

/** Each is the name of its git command. */
export type Operation = "rebase" | "am" | "merge" | "cherry-pick" | "revert" | "bisect";

/** No command of git's reports these but in prose; its own shell prompt looks for the same marks. */
export function openOperation({ gitDir }: { gitDir: string }): Operation | undefined {
  const has = (name: string): boolean => existsSync(join(gitDir, name));
  // With reftable these two are refs in its tables. The commit's message is a file still, which spares most calls.
  const hasRef = (name: string): boolean =>
    has(name) ||
    (has("MERGE_MSG") &&
      has("reftable") &&
      runSync(["git", "--git-dir", gitDir, "rev-parse", "--quiet", "--verify", name]).code === 0);
  if (has("rebase-merge")) return "rebase";
  if (has("rebase-apply")) return has("rebase-apply/applying") ? "am" : "rebase";
  if (has("MERGE_HEAD")) return "merge";
  if (hasRef("CHERRY_PICK_HEAD")) return "cherry-pick";
  if (hasRef("REVERT_HEAD")) return "revert";
  // One of several commits was concluded by hand, and the rest are still to do.
  if (has("sequencer/todo"))
    return readRaw(join(gitDir, "sequencer/todo"))?.startsWith("revert") ? "revert" : "cherry-pick";
  return has("BISECT_START") ? "bisect" : undefined;
}

/** The stopped rebase or bisect that will move this branch or return to it. Its checkout's HEAD is detached meanwhile. */
export function operationHolding(repo: Repo, branch: string): { operation: Operation; path: string } | undefined {
  const ref = `refs/heads/${branch}`;
  for (const { path, gitDir } of [{ path: repo.root, gitDir: repo.commonDir }, ...linkedWorktrees(repo)]) {
    const names = (file: string, name: string): boolean => !!readRaw(join(gitDir, file))?.split("\n").includes(name);
    const lists = ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name"];
    if (lists.some((file) => names(file, ref))) return { operation: "rebase", path };
    if (names("BISECT_START", branch)) return { operation: "bisect", path };
  }
  return undefined;
}

export function inProgress(operation: Operation): string {
  return `a ${operation === "am" ? "git am" : operation} is in progress`;
}

export function howToEnd(operation: Operation): string {
  return operation === "bisect" ? "git bisect reset" : `git ${operation} --continue, or --abort`;
}
