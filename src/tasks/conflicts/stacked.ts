// Trial merges for a task that lies on another. Its commits hold that one's changes too, which are not its to answer for.

import type { Repo } from "../../git/repo.ts";
import type { Scratch } from "../../git/snapshot.ts";
import { trialCommit, trialMerge } from "../../git/trial-merge.ts";
import { baseToMerge } from "../status/start.ts";
import { readFootprint, type Side } from "./side.ts";

/** A side as it will be on its base, and the paths in which it conflicts with that. */
export type Settled = { side: Side; paths: string[] };

/** The side's own changes on `footing`, which is what the tasks under it will be once they are committed and synced. */
export async function restacked(repo: Repo, scratch: Scratch, side: Side, footing: string): Promise<Settled> {
  if (footing === side.base.commit && !side.gained) return { side: { ...side, footing }, paths: [] };
  const base = await trialCommit(repo, scratch, `${footing}^{tree}`, [side.base.commit]);
  const ours = await baseToMerge(repo, base, side.start, scratch.env);
  const { tree, conflicts } = await trialMerge(repo, scratch, [ours, await side.commit()]);
  const [commit, footprint] = await Promise.all([
    trialCommit(repo, scratch, tree, [footing]),
    readFootprint(repo, scratch, [footing, tree]),
  ]);
  return { side: { ...side, footing, footprint, commit: async () => commit }, paths: conflicts };
}

/** Where two sides conflict once all that is under either has landed. */
export async function ownConflicts(repo: Repo, scratch: Scratch, a: Side, b: Side): Promise<string[]> {
  const footings: [string, string] = [a.footing ?? a.base.commit, b.footing ?? b.base.commit];
  const ground = await trialCommit(repo, scratch, (await trialMerge(repo, scratch, footings)).tree, footings);
  const onGround = async (side: Side): Promise<string> =>
    trialCommit(repo, scratch, (await trialMerge(repo, scratch, [ground, await side.commit()])).tree, [ground]);
  return (await trialMerge(repo, scratch, await Promise.all([onGround(a), onGround(b)]))).conflicts;
}
