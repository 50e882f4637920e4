// What follows a merge on either route. The record comes first, and no failure afterwards takes it back.
import { messageOf } from "../platform/errors.ts";
import type { Repo } from "../platform/repo.ts";
import { store } from "../platform/store/store.ts";
import { removeTask } from "../tasks/removal/remove.ts";
import type { Task } from "../tasks/task.ts";
import type { Landing, LandRequest } from "./route.ts";
import type { RouteName } from "./settings.ts";

/** `head` of the task went into the branch `base` as `commit`. */
export type Landed = { task: string; head: string; base: string; commit: string; route: RouteName };

export function recordLanding(repo: Repo, { task, head, base, commit, route }: Landed): void {
  const values = [repo.root, task, head, base, commit, route, new Date().toISOString()];
  store().run("INSERT OR IGNORE INTO landings VALUES (?, ?, ?, ?, ?, ?, ?)", values);
}

/** The latest landing of a task with this name. */
export function lastLanding(repo: Repo, task: string): (Landed & { landedAt: string }) | null {
  return store()
    .query<Landed & { landedAt: string }, [string, string]>(
      `SELECT task, head, base, merged AS "commit", route, landed_at AS landedAt FROM landings
       WHERE repo = ? AND task = ? ORDER BY landed_at DESC LIMIT 1`,
    )
    .get(repo.root, task);
}

/** Removes a landed task, restorably. Never throws: a task that must stay gets a remark. */
export async function clearAway(
  task: Task,
  { keep, dryRun, cwd }: Pick<LandRequest, "keep" | "dryRun" | "cwd">,
): Promise<Pick<Landing, "removed" | "remarks">> {
  if (keep || dryRun) return { removed: false, remarks: [] };
  try {
    await removeTask(task, { cwd });
    return { removed: true, remarks: [] };
  } catch (error) {
    return { removed: false, remarks: [`${messageOf(error)} Remove it later with: wt rm ${task.name}`] };
  }
}
