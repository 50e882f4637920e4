// One side of a trial merge: all that a task has changed, committed or not.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { type Scratch, snapshotTree } from "../../git/snapshot.ts";
import { type TrialMerge, trialCommit } from "../../git/trial-merge.ts";
import type { Tip } from "../base.ts";
import { readTaskChanges, type TaskChanges } from "../scope-audit.ts";
import type { Start } from "../status/start.ts";
import type { TaskState } from "../status/status.ts";
import { type Footprint, footprintOf } from "./footprint.ts";

export type Side = {
  name: string;
  base: Tip;
  start: Start | null;
  /** What the base has changed since the task left it; null when the task is not behind. */
  gained: Footprint | null;
  footprint: Footprint;
  /** A scratch commit of its work. It is made on first use, since most tasks never need one. */
  commit: () => Promise<string>;
  /** For a task that lies on another: the commit that holds all that is under it. */
  footing?: string;
};

/** The page forecasts again after every change, when all states but one are as they were. */
const KNOWN = new WeakMap<TaskState, { changes: TaskChanges; gained: Footprint | null }>();

/** Null for a task that has nothing to land, or cannot be compared with its base. */
export async function readSide(
  state: TaskState,
  scratch: Scratch,
  readGain: (range: string) => Promise<Footprint>,
): Promise<Side | null> {
  const { task, standing } = state;
  const { tip, base, merged } = standing;
  if (!tip || !base || merged === "?") return null;
  const known = KNOWN.get(state);
  const changes = known?.changes ?? (await readTaskChanges(state));
  // Off its branch, as in the middle of a rebase, the folder does not hold the task's work.
  const uncommitted = task.checkoutBranch === task.branch ? changes.uncommitted : [];
  if (uncommitted.length === 0 && (merged !== "no" || changes.committed.length === 0)) return null;

  const range = standing.start ? `${standing.start.commit}..${base.commit}` : `${tip.commit}...${base.commit}`;
  const gained = known?.gained ?? (standing.behind === 0 && !standing.start ? null : await readGain(range));
  KNOWN.set(state, { changes, gained });
  const footprint = footprintOf(
    [...changes.committed, ...uncommitted],
    (folder) => !existsSync(join(task.path, folder)),
  );
  const snapshot = async (): Promise<string> => {
    // The task may have been removed since its state was read.
    const tree = uncommitted.length > 0 && (await snapshotTree(task, scratch, uncommitted).catch(() => null));
    return tree ? trialCommit(task.repo, scratch, tree, [tip.commit]) : tip.commit;
  };
  let commit: Promise<string> | undefined;
  return {
    name: task.name,
    base,
    start: standing.start,
    gained,
    footprint,
    commit: () => (commit ??= snapshot()),
  };
}

/** The side as it will be once it has taken in its base, so that the base's changes are not blamed on another task. */
export async function caughtUp(repo: Repo, scratch: Scratch, side: Side, { tree }: TrialMerge): Promise<Side> {
  const [commit, footprint] = await Promise.all([
    trialCommit(repo, scratch, tree, [side.base.commit, await side.commit()]),
    readFootprint(repo, scratch, [side.base.commit, tree]),
  ]);
  return { ...side, footprint, commit: async () => commit };
}

/** The footprint of what `git diff` shows for these revisions. */
export async function readFootprint(repo: Repo, { env }: Scratch, revisions: string[]): Promise<Footprint> {
  const flags = ["--raw", "-t", "--no-renames", "--ignore-submodules=none", "-z"];
  const output = await git(repo.root, ["diff", ...flags, ...revisions, "--"], { env });
  const FOLDER = "040000";
  const [files, vanished] = [new Set<string>(), new Set<string>()];
  for (const [, before, after, path = ""] of output.matchAll(/:(\d+) (\d+) [^\0]+\0([^\0]+)\0/g)) {
    if (before !== FOLDER && after !== FOLDER) files.add(path);
    else if (after !== FOLDER) vanished.add(path);
  }
  return footprintOf([...files], (folder) => vanished.has(folder));
}
