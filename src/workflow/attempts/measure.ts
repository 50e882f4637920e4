// What an attempt has changed, and what that took.

import { git } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { standingLandings } from "../../landing/landed.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { isAuthored, turnsOf, usageOf } from "../../model/turns.ts";
import { readDiff } from "../../tasks/status/history.ts";
import { landedSpan } from "../../tasks/status/landed-span.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import type { Measures } from "./rank.ts";

const NUMSTAT = ["--numstat", "--find-renames"];

/** Committed or not. */
export async function measure(state: TaskState): Promise<Measures> {
  return measuresOf(state.task, state.standing.merged === "?" ? null : await readDiff(state, NUMSTAT));
}

/** For one that has landed or was removed. Only a landing still says what it changed. */
export async function measureFormer(repo: Repo, task: StoredTask): Promise<Measures> {
  const [landed] = standingLandings(task);
  const span = landed && (await landedSpan(repo, landed));
  return measuresOf(
    task,
    span ? await git(repo.root, ["diff", "--no-ext-diff", ...NUMSTAT, span.from, span.to, "--"]) : null,
  );
}

function measuresOf(task: StoredTask, numstat: string | null): Measures {
  const spent = { seconds: secondsAtWork(task), usage: usageOf(task) };
  if (numstat === null) return { files: null, insertions: null, deletions: null, ...spent };
  // A binary file has dashes in place of its counts.
  const files = [...numstat.matchAll(/^(\d+|-)\t(\d+|-)\t/gm)];
  const total = (column: number): number => files.reduce((sum, file) => sum + (Number(file[column]) || 0), 0);
  return { files: files.length, insertions: total(1), deletions: total(2), ...spent };
}

/** Its turns, an implement job's too, with no moment counted twice. A turn that was cut off has no known end. */
function secondsAtWork(task: StoredTask): number | null {
  const now = new Date().toISOString();
  const spans = turnsOf(task)
    .filter(isAuthored)
    .flatMap(({ started_at, ended_at, outcome }) => {
      const end = outcome === null ? now : ended_at;
      return end ? { from: Date.parse(started_at), to: Date.parse(end) } : [];
    });
  let [total, reached] = [0, 0];
  for (const { from, to } of spans.sort((a, b) => a.from - b.from)) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return spans.length > 0 ? Math.round(total / 1000) : null;
}
