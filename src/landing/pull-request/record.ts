// What the store knows of a task's pull request. It lets a poll in which nothing changed ask GitHub nothing.

import { coppiceDir } from "../../git/repo.ts";
import type { PageVersion } from "../../github/api.ts";
import type { QueuePlace } from "../../github/merging.ts";
import type { BranchRules } from "../../github/rules.ts";
import { store, transaction } from "../../platform/store/store.ts";
import type { Task } from "../../tasks/task.ts";
import type { Check, GateFacts, Hold } from "../gate/facts.ts";

/** `branch` went into `into` at `head`. One that `isTask` has surely ended; any other may be meant to go on. */
export type SpentBase = { branch: string; head: string; into: string; isTask: boolean; at: string | null };

/** One reading of a pull request, its checks and its branches. */
export type Sighting = {
  state: "open" | "closed" | "merged";
  draft: boolean;
  head: string;
  /** Where git found the branch. Just after a push, GitHub's `head` may lag behind it. */
  branchTip: string;
  base: string;
  /** While it is open, the base's tip; once merged, the commit that holds it. */
  baseCommit: string;
  behind: number;
  conflicts: GateFacts["conflicts"];
  checks: Check[];
  /** The token may not read every kind of check. */
  hidesChecks?: boolean;
  /** What else GitHub holds against it. */
  obstacles?: Hold[];
  /** Its base had been merged itself: before now if it is open, and else before it was. */
  spent?: SpentBase | null;
  /** Set while this head is on record as handed to the merge queue. */
  queue?: QueuePlace;
  /** How it would be merged. Without this, the sighting is too slight for a write. */
  terms?: MergeTerms | null;
  at: string;
};

/** `mustUpdate`: the base takes only a branch that is up to date. */
export type MergeTerms = { rules: BranchRules; isStacked: boolean; mustUpdate: boolean };

/** A page whose change would matter. */
export type Watch = PageVersion & { lookedAt: string };

/** A write that GitHub refused or is still carrying out. It holds for this head only. */
export type Setback = { head: string; hold: Hold; count: number; notBefore: string };

export type TaskPull = {
  number: number;
  url: string;
  /** The last commit that was the tip of the branch both here and on GitHub. */
  synced: string | null;
  seen: Sighting | null;
  /** Something has changed on GitHub since `seen`. */
  stale: boolean;
  watches: Watch[];
  setback: Setback | null;
  /** The last head that passed the gate, and that GitHub was asked to merge. */
  passed: string | null;
  /** The last head that was handed to the merge queue. */
  queued?: string | null;
  /** It has a new base on GitHub, and has yet to be restacked and pushed. */
  owesMerge?: boolean;
  /** The task was given another base here, and GitHub has yet to be told. */
  owesBase?: boolean;
  /** What its description was last given to say of the rest of its set. */
  links?: string;
  /** The gate's status as it was last posted. */
  reported: string | null;
  /** It is someone else's, and `wt` was only asked to work on it. The daemon does not merge it unasked. */
  borrowed: boolean;
};

export function pullOf({ id }: { id: string }): TaskPull | null {
  const row = store().query<{ details: string }, [string]>("SELECT details FROM task_pulls WHERE task_id = ?").get(id);
  return row && JSON.parse(row.details);
}

/** Keeps what is known if the task has this pull request already. */
export function linkPull(task: Task, { number, html_url: url }: { number: number; html_url: string }): TaskPull {
  return transaction(() => {
    const known = pullOf(task);
    if (known?.number === number) return known;
    return save(task, {
      number,
      url,
      synced: null,
      seen: null,
      stale: true,
      watches: [],
      setback: null,
      passed: null,
      reported: null,
      borrowed: false,
    });
  });
}

export function updatePull(task: Task, changes: Partial<TaskPull>): void {
  transaction(() => {
    const known = pullOf(task);
    if (known) save(task, { ...known, ...changes });
  });
}

/** Whoever pushes or merges a task's pull request holds this lock. */
export function pullLockPath({ repo, id }: Task): string {
  return coppiceDir(repo, "locks", `pull-${id}`);
}

export function forgetPull({ id }: Task): void {
  store().run("DELETE FROM task_pulls WHERE task_id = ?", [id]);
}

function save({ id }: Task, pull: TaskPull): TaskPull {
  store().run("INSERT OR REPLACE INTO task_pulls (task_id, details) VALUES (?, ?)", [id, JSON.stringify(pull)]);
  return pull;
}
