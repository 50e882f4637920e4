// The checks that a route last saw for a task, kept so that the gate can be shown without running or asking anything.
import { store } from "../../platform/store/store.ts";
import type { Task } from "../../tasks/task.ts";
import type { Check } from "./facts.ts";

/** `base` is the commit that the base was at. */
export type SeenChecks = { base: string; checks: Check[] };

export function rememberChecks({ repo, name }: Task, { base, checks }: SeenChecks): void {
  store().run("INSERT OR REPLACE INTO seen_checks VALUES (?, ?, ?, ?)", [
    repo.root,
    name,
    base,
    JSON.stringify(checks),
  ]);
}

export function seenChecks({ repo, name }: Task): SeenChecks | null {
  const row = store()
    .query<{ base: string; checks: string }, [string, string]>(
      "SELECT base, checks FROM seen_checks WHERE repo = ? AND task = ?",
    )
    .get(repo.root, name);
  return row && { base: row.base, checks: JSON.parse(row.checks) };
}

export function forgetChecks({ repo, name }: Task): void {
  store().run("DELETE FROM seen_checks WHERE repo = ? AND task = ?", [repo.root, name]);
}
