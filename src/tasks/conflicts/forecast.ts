// Which tasks will conflict, uncommitted work included. No worktree, index or branch is written.

import { unlessUnfetched } from "../../git/partial.ts";
import type { Refs } from "../../git/refs.ts";
import { defaultBranch, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { openScratch, type Scratch } from "../../git/snapshot.ts";
import { type CommitPair, trialMerge, trialMerges } from "../../git/trial-merge.ts";
import { areRivals } from "../../model/attempts.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { baseBranch } from "../base.ts";
import { type Parents, parentsFirst, readParents, under } from "../stacks/shape.ts";
import { baseToMerge } from "../status/start.ts";
import { readStates, type TaskState } from "../status/status.ts";
import { listTasks } from "../task.ts";
import { canCollide, type Footprint, overlap } from "./footprint.ts";
import { landingOrder } from "./order.ts";
import { caughtUp, readFootprint, readSide, type Side } from "./side.ts";
import { ownConflicts, restacked, type Settled } from "./stacked.ts";

/** As `--json` prints it. */
export type Forecast = {
  /** Tasks are paired when they are bound for the same branch, and neither lies on the other. */
  pairs: { a: string; b: string; paths: string[] }[];
  base: { task: string; paths: string[] }[];
  /** Every task that has something to land. */
  order: string[];
  /** A partial clone lacks the files for trial merges, so `paths` are those that both sides change. */
  overlaps_only?: true;
};

export const OVERLAPS_ONLY =
  "This partial clone lacks the files for trial merges, so these are overlaps: files that both sides change, which may still merge cleanly.";

/** With `only`, the pairs that do not include that task are skipped. */
export async function forecastConflicts(repo: Repo, known?: TaskState[], only?: string): Promise<Forecast> {
  const [states, refs] = await Promise.all([known ?? readStates(repo), readRefs(repo)]);
  const attempt = (canMerge: boolean): Promise<Forecast> => forecast(repo, { states, refs, canMerge, only });
  return (await unlessUnfetched(repo, attempt(true))) ?? attempt(false);
}

type Inputs = { states: TaskState[]; refs: Refs; canMerge: boolean; only: string | undefined };

async function forecast(repo: Repo, { states, refs, canMerge, only }: Inputs): Promise<Forecast> {
  using scratch = openScratch(repo);
  const parents = readParents(repo, refs);
  const bases = new Map(
    (parents.size > 0 ? listTasks(repo) : states.map(({ task }) => task)).map(({ name, base }) => [name, base]),
  );
  const targets = new Map(
    states.map(({ task: { name } }) => {
      const base = bases.get(under(parents, name).at(-1) ?? name) ?? null;
      return [name, baseBranch(repo, refs, base) ?? defaultBranch(repo, refs)];
    }),
  );
  const gains = new Map<string, Promise<Footprint>>();
  const readGain = (range: string): Promise<Footprint> =>
    gains.getOrInsertComputed(range, () => readFootprint(repo, scratch, [range]));
  const read = (await mapParallel(states, (state) => readSide(state, scratch, readGain))).filter(
    (side) => side !== null,
  );
  const { sides, base } = await againstBases(repo, scratch, read, { parents, canMerge });

  const tasks = new Map(states.map(({ task }) => [task.name, task]));
  // Only one of several attempts will land, so they never meet.
  const compete = (...pair: Side[]): boolean => {
    const [a, b] = pair.map(({ name }) => tasks.get(name));
    return !!a && !!b && areRivals(a, b);
  };
  const liesOn = (a: Side, b: Side): boolean => under(parents, a.name).includes(b.name);
  const meet = (a: Side, b: Side): boolean =>
    !compete(a, b) &&
    targets.get(a.name) === targets.get(b.name) &&
    (only === undefined || only === a.name || only === b.name) &&
    !liesOn(a, b) &&
    !liesOn(b, a);
  const suspects = sides.flatMap((a, index) =>
    sides.slice(index + 1).flatMap((b) => (meet(a, b) && canCollide(a.footprint, b.footprint) ? [{ a, b }] : [])),
  );
  const found = canMerge
    ? await mergePairs(repo, scratch, suspects)
    : suspects.map(({ a, b }) => overlap(a.footprint, b.footprint));
  const pairs = suspects
    .map(({ a, b }, index) => ({ a: a.name, b: b.name, paths: found[index] ?? [] }))
    .filter(({ paths }) => paths.length > 0);

  const names = sides.map(({ name }) => name);
  const order = landingOrder(
    names,
    pairs,
    base.map(({ task }) => task),
  );
  return { pairs, base, order: parentsFirst(parents, order), ...(!canMerge && { overlaps_only: true }) };
}

/** The other tasks that one task conflicts with. */
export function rivalsOf({ pairs }: Forecast, name: string): { task: string; paths: string[] }[] {
  return pairs.flatMap(({ a, b, paths }) => (a === name || b === name ? [{ task: a === name ? b : a, paths }] : []));
}

/** Each side's conflicts with its base, and the sides as they will be after taking it in. */
async function againstBases(
  repo: Repo,
  scratch: Scratch,
  sides: Side[],
  { parents, canMerge }: { parents: Parents; canMerge: boolean },
): Promise<{ sides: Side[]; base: Forecast["base"] }> {
  const byName = new Map(sides.map((side) => [side.name, side]));
  const settled = new Map<Side, Promise<Settled>>();
  const settle = (side: Side): Promise<Settled> => settled.getOrInsertComputed(side, takeIn);
  const takeIn = async (side: Side): Promise<Settled> => {
    if (canMerge && parents.has(side.name)) {
      const [below] = under(parents, side.name).flatMap((name) => byName.get(name) ?? []);
      return restacked(repo, scratch, side, below ? await (await settle(below)).side.commit() : side.base.commit);
    }
    const { gained } = side;
    if (!gained) return { side, paths: [] };
    // One that starts off the merge base must catch up, or the pairs would blame it for work that is not its own.
    const needsMerge = side.start !== null || canCollide(side.footprint, gained);
    if (!canMerge || !needsMerge) return { side, paths: overlap(side.footprint, gained) };
    const base = await baseToMerge(repo, side.base.commit, side.start, scratch.env);
    const merge = await trialMerge(repo, scratch, [base, await side.commit()]);
    return { side: await caughtUp(repo, scratch, side, merge), paths: merge.conflicts };
  };
  const results = await mapParallel(sides, settle);
  return {
    sides: results.map(({ side }) => side),
    base: results.flatMap(({ side, paths }) => (paths.length > 0 ? [{ task: side.name, paths }] : [])),
  };
}

async function mergePairs(repo: Repo, scratch: Scratch, pairs: { a: Side; b: Side }[]): Promise<string[][]> {
  const commits = await mapParallel(pairs, ({ a, b }): Promise<CommitPair> => Promise.all([a.commit(), b.commit()]));
  const merges = await trialMerges(repo, scratch, commits);
  return mapParallel(
    pairs.map((pair, index) => ({ ...pair, paths: merges[index]?.conflicts ?? [] })),
    async ({ a, b, paths }) =>
      paths.length > 0 && a.footing !== b.footing ? ownConflicts(repo, scratch, a, b) : paths,
  );
}
