// The checks that a route last saw for a task, kept so that the gate can be shown without running or asking anything.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { appendEvent } from "../../model/events.ts";
import { writeAtomic } from "../../platform/files.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import type { Task } from "../../tasks/task.ts";
import type { Check } from "./facts.ts";

/** `base` is the commit that the base was at. */
export type SeenChecks = { base: string; checks: Check[] };

export function rememberChecks(task: Task, seen: SeenChecks, wholeOutput?: string): void {
  if (wholeOutput === undefined) rmSync(wholeOutputPath(task), { force: true });
  else if (existsSync(task.gitDir)) writeAtomic(wholeOutputPath(task), wholeOutput, { durable: false });
  transaction(() => {
    if (Bun.deepEquals(seenChecks(task), seen)) return;
    const { base, checks } = seen;
    store().run("INSERT OR REPLACE INTO seen_checks (task_id, base, checks) VALUES (?, ?, ?)", [
      task.id,
      base,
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
  return row && { base: row.base, checks: JSON.parse(row.checks) };
}

export function forgetChecks({ id }: Task): void {
  store().run("DELETE FROM seen_checks WHERE task_id = ?", [id]);
}

/** A check's result has only the end of a long output. This file has the rest for the one that failed, and goes with the worktree. */
export function wholeOutputPath({ gitDir }: Task): string {
  return join(gitDir, "coppice-check.log");
}
