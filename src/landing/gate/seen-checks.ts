// The checks that a route last saw for a task, kept so that the gate can be shown without running or asking anything.

import { appendEvent } from "../../model/events.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import type { Task } from "../../tasks/task.ts";
import type { Check } from "./facts.ts";

/** `base` is the commit that the base was at. */
export type SeenChecks = { base: string; checks: Check[] };

export function rememberChecks(task: Task, seen: SeenChecks): void {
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
