// The checks that a route last saw for a task, kept so that the gate can be shown without running or asking anything.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { resolveCommit } from "../../git/git.ts";
import { appendEvent } from "../../model/events.ts";
import { writeAtomic } from "../../platform/files.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import { liveSet } from "../../tasks/set.ts";
import type { Task } from "../../tasks/task.ts";
import type { Check } from "./facts.ts";

/** `base` is the commit that the base was at, and `beside` those of the rest of its set, for checks that could see them. */
export type SeenChecks = { base: string; beside?: string[]; checks: Check[] };

/** The heads of the other members of a set, by their ids. */
export type Beside = Map<string, string>;

export function rememberChecks(task: Task, seen: SeenChecks, wholeOutput?: string): void {
  if (wholeOutput === undefined) rmSync(wholeOutputPath(task), { force: true });
  else if (existsSync(task.gitDir)) writeAtomic(wholeOutputPath(task), wholeOutput, { durable: false });
  transaction(() => {
    const { base, beside = [], checks } = seen;
    if (Bun.deepEquals(seenChecks(task), { base, beside, checks })) return;
    store().run("INSERT OR REPLACE INTO seen_checks (task_id, base, checks) VALUES (?, ?, ?)", [
      task.id,
      [base, ...beside].join(" "),
      JSON.stringify(checks),
    ]);
    const message = checks.map(({ name, state }) => `${firstLine(name)}: ${state}`).join("; ");
    if (message) appendEvent({ repo: task.repo.root, task: task.id, type: "checked", message });
  });
}

export function seenChecks({ id }: Task): SeenChecks | null {
  const row = store()
    .query<{ base: string; checks: string }, [string]>("SELECT base, checks FROM seen_checks WHERE task_id = ?")
    .get(id);
  const [base = "", ...beside] = row?.base.split(" ") ?? [];
  return row && { base, beside, checks: JSON.parse(row.checks) };
}

/** For the local route, whose checks see the whole set: a change of any member outdates them. */
export function checksBeside(task: Task, beside: Beside): SeenChecks | null {
  const seen = seenChecks(task);
  return Bun.deepEquals(seen?.beside, [...beside.values()]) ? seen : null;
}

export async function headsBeside(task: Task): Promise<Beside> {
  const heads: Beside = new Map();
  for (const { id, repo, branch } of liveSet(task))
    if (id !== task.id) heads.set(id, (await resolveCommit(repo.root, `refs/heads/${branch}`)) ?? "none");
  return heads;
}

export function forgetChecks({ id }: Task): void {
  store().run("DELETE FROM seen_checks WHERE task_id = ?", [id]);
}

/** A check's result has only the end of a long output. This file has the rest for the one that failed, and goes with the worktree. */
export function wholeOutputPath({ gitDir }: Task): string {
  return join(gitDir, "coppice-check.log");
}
