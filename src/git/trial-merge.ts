// Real merges that write only to a scratch object store.

import { mapParallel } from "../platform/parallel.ts";
import type { Environment } from "../platform/process.ts";
import { settingsAsEnvironment } from "./environment.ts";
import { git, gitError, isGitAtLeast, tryGit } from "./git.ts";
import { mergeInFolder } from "./old-merge.ts";
import type { Repo } from "./repo.ts";
import { SCRATCH_IDENTITY, type Scratch } from "./snapshot.ts";

/** `tree` has conflict markers in the files that `conflicts` names. */
export type TrialMerge = { tree: string; conflicts: string[] };
export type CommitPair = [ours: string, theirs: string];

const MERGE_TREE = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z"];

/** The results keep the order of `pairs`. Git 2.39 and later merge many in one process. */
export async function trialMerges(repo: Repo, scratch: Scratch, pairs: CommitPair[]): Promise<TrialMerge[]> {
  if (!(await isGitAtLeast("2.39"))) return mapParallel(pairs, (pair) => trialMerge(repo, scratch, pair));
  const size = Math.ceil(pairs.length / navigator.hardwareConcurrency);
  const batches: CommitPair[][] = [];
  for (let start = 0; start < pairs.length; start += size) batches.push(pairs.slice(start, start + size));
  return (await Promise.all(batches.map((batch) => mergeBatch(repo, scratch, batch)))).flat();
}

export function trialCommit(
  repo: Repo,
  scratch: Pick<Scratch, "env">,
  tree: string,
  parents: string[],
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", "-m", "Trial", ...parents.flatMap((parent) => ["-p", parent]), tree];
  return git(repo.root, [...SCRATCH_IDENTITY, ...args], { env: scratch.env });
}

export async function trialMerge(
  { root }: Pick<Repo, "root">,
  { env }: Pick<Scratch, "env">,
  pair: CommitPair,
): Promise<TrialMerge> {
  if (!(await isGitAtLeast("2.38"))) return mergeAsCheckedOut(root, pair, env);
  const result = await tryGit(root, [...MERGE_TREE, ...pair], { env: withAttributesOf(pair[0], env) });
  if (result.code > 1 || result.stdout === "") throw gitError(MERGE_TREE, result);
  return parseMerge(result.stdout.split("\0"));
}

/** As `git merge` would in a checkout of the first commit, whose `.gitattributes` it follows. */
export async function mergeAsCheckedOut(root: string, pair: CommitPair, env: Environment): Promise<TrialMerge> {
  if (await isGitAtLeast("2.43")) return trialMerge({ root }, { env }, pair);
  const { tree, paths } = await mergeInFolder(root, pair, env);
  return parseMerge([tree, ...paths]);
}

/** Each merge prints its status, its tree and its conflicts, and then an empty field. */
async function mergeBatch(repo: Repo, { env }: Scratch, pairs: CommitPair[]): Promise<TrialMerge[]> {
  const input = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  const output = await git(repo.root, ["-c", "core.looseCompression=0", ...MERGE_TREE, "--stdin"], {
    env: withAttributesOf("HEAD", env),
    input,
  });
  return output.split("\0\0", pairs.length).map((merge) => parseMerge(merge.split("\0").slice(1)));
}

/** A bare or sparse checkout has no `.gitattributes` on disk. Git 2.43 and later can read them from a commit. */
function withAttributesOf(commit: string, env: Environment): Environment {
  return settingsAsEnvironment([["attr.tree", commit]], env);
}

function parseMerge([tree = "", ...paths]: string[]): TrialMerge {
  // A file that is in a folder's way is reported under the name that git would move it to.
  const named = paths.filter(Boolean).map((path) => path.replace(/~(HEAD|[0-9a-f]{40,64})$/, ""));
  return { tree, conflicts: [...new Set(named)].sort() };
}
