// The record of a merge on either route, and what follows it. No failure afterwards takes the record back.
import { messageOf } from "../platform/errors.ts";
import { isAncestor, resolveCommit } from "../platform/git.ts";
import type { Repo } from "../platform/repo.ts";
import { store } from "../platform/store/store.ts";
import { listSome } from "../platform/text.ts";
import { removeTask } from "../tasks/removal/remove.ts";
import { listTasks, type Task } from "../tasks/task.ts";
import type { Landing, LandRequest } from "./route.ts";
import type { RouteName } from "./settings.ts";

/** `head` of the task went into the branch `base` as `commit`. */
export type Landed = { task: string; head: string; base: string; commit: string; route: RouteName };

const COLUMNS = 'task, head, base, merged AS "commit", route';

export function recordLanding(repo: Repo, landed: Landed): void {
  save(repo, landed, new Date().toISOString());
}

/** Comes before the base is moved, so that `confirmLandings` can finish the record if this process dies. */
export function intendLanding(repo: Repo, landed: Landed): void {
  save(repo, landed, null);
}

/** Records each intended landing whose commit did reach its base. */
export async function confirmLandings(repo: Repo): Promise<void> {
  const intended = store()
    .query<Landed, [string]>(`SELECT ${COLUMNS} FROM landings WHERE repo = ? AND landed_at IS NULL`)
    .all(repo.root);
  for (const landed of intended) {
    if (await isAncestor(repo.root, landed.commit, `refs/heads/${landed.base}`)) recordLanding(repo, landed);
  }
}

/** The latest landing of a task with this name. `since` keeps an earlier task of that name out. */
export function lastLanding(repo: Repo, task: string, since: string | null = null): Landed | null {
  return store()
    .query<Landed, [string, string, string]>(
      `SELECT ${COLUMNS} FROM landings WHERE repo = ? AND task = ? AND landed_at >= ? ORDER BY landed_at DESC LIMIT 1`,
    )
    .get(repo.root, task, since ?? "");
}

/** Removes a landed task, restorably. Never throws: a task that must stay gets a remark. */
export async function clearAway(
  task: Task,
  { keep, dryRun, cwd }: Pick<LandRequest, "keep" | "dryRun" | "cwd">,
): Promise<Pick<Landing, "removed" | "remarks">> {
  if (keep || dryRun) return { removed: false, remarks: [] };
  const kept = (why: string) => ({ removed: false, remarks: [`${why} Remove it later with: wt rm ${task.name}`] });
  try {
    const stacked = listTasks(task.repo).filter(({ base }) => base !== null && base === task.branch);
    if (stacked.length > 0)
      return kept(`Kept "${task.name}": it is the base of ${listSome(stacked.map(({ name }) => name))}.`);
    // Git cannot always recognise a squash, but the record proves that this very commit is in.
    const tip = await resolveCommit(task.repo.root, `refs/heads/${task.branch}`);
    await removeTask(task, { cwd, discardCommits: tip === lastLanding(task.repo, task.name)?.head });
    return { removed: true, remarks: [] };
  } catch (error) {
    return kept(messageOf(error));
  }
}

function save(repo: Repo, { task, head, base, commit, route }: Landed, at: string | null): void {
  const values = [repo.root, task, head, base, commit, route, at];
  store().run("INSERT OR REPLACE INTO landings VALUES (?, ?, ?, ?, ?, ?, ?)", values);
}
