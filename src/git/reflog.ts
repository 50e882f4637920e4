import { existsSync } from "node:fs";
import { join } from "node:path";
import { readRaw } from "../platform/files.ts";
import { tryGit } from "./git.ts";
import type { Repo } from "./repo.ts";

/** `isMade`: the commit was written there and then, and did not come from another branch. */
export type ReflogEntry = { commit: string; isMade: boolean };

/** Git writes these in English whatever the language. */
const MAKING =
  /^(commit|cherry-pick|revert|am)\b(?!.*: fast-forward$)|^[^:]*(\((pick|reword|edit|squash|fixup|continue)\): (?!fast-forward$)|: Merge made by)/;
const REBASED = /^[^:]*\(finish\): refs\/heads\/\S+ onto (\w+)/;

/** Where a ref has been, oldest first. `gitDir` is a worktree's for its HEAD, and else the common one. */
export async function readReflog(repo: Repo, gitDir: string, ref: string): Promise<ReflogEntry[]> {
  const args = [
    "--git-dir",
    gitDir,
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=- %H %x09%gs",
    ref,
    "--",
  ];
  const text = existsSync(join(repo.commonDir, "reftable"))
    ? (await tryGit(repo.root, args)).stdout.split("\n").reverse().join("\n")
    : (readRaw(join(gitDir, "logs", ref)) ?? "");
  return [...text.matchAll(/^\S+ (\w+) [^\t\n]*\t?(.*)$/gm)].map(([, commit = "", action = ""]) => ({
    commit,
    isMade: MAKING.test(action) || (REBASED.exec(action)?.[1] ?? commit) !== commit,
  }));
}
