// A merge driver may report success and keep just one side's version of a file, as the usual `merge=ours` does.

import type { Environment } from "../platform/process.ts";
import { settingsAsEnvironment } from "./environment.ts";
import { git, readGitConfig, splitNul } from "./git.ts";
import { type CommitPair, mergeAsCheckedOut, type TrialMerge } from "./trial-merge.ts";

/** The files in which a merge leaves out that side's change, and shows no conflict. */
export type Dropped = { ours: string[]; theirs: string[] };

/** Git takes an exit code above 128, which a binary file gives, for a crash. */
const BY_LINES = "git merge-file --quiet %A %O %B || exit 1";

/**
 * A driver that really merges may also arrive at one side's version, when that holds both changes. It then does so
 * whichever side is ours. The merges write where `env` says.
 */
export async function droppedByDrivers(root: string, [ours, theirs]: CommitPair, env: Environment): Promise<Dropped> {
  const none: Dropped = { ours: [], theirs: [] };
  const drivers = [...(await readGitConfig(root)).keys()].filter((key) => /^merge\..+\.driver$/.test(key));
  if (drivers.length === 0) return none;
  const undriven = settingsAsEnvironment(
    drivers.map((key) => [key, BY_LINES]),
    env,
  );
  const [merge, byLines] = await Promise.all([
    mergeAsCheckedOut(root, [ours, theirs], env),
    mergeAsCheckedOut(root, [ours, theirs], undriven),
  ]);
  const unlike = async ({ tree, conflicts }: TrialMerge): Promise<Set<string>> => {
    const names = await git(root, ["diff-tree", "-r", "--name-only", "-z", merge.tree, tree, "--"], { env });
    return new Set([...splitNul(names), ...conflicts]);
  };
  const driven = (await unlike(byLines)).difference(new Set(merge.conflicts));
  if (driven.size === 0) return none;
  const oneSided = driven.intersection(await unlike(await mergeAsCheckedOut(root, [theirs, ours], env)));
  const takenFrom = async (tree: string): Promise<string[]> => [
    ...oneSided.difference(await unlike({ tree, conflicts: [] })),
  ];
  return { ours: await takenFrom(theirs), theirs: await takenFrom(ours) };
}
