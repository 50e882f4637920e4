// The record of a merge on either route, and what follows it. No failure afterwards takes the record back.

import { git, isAncestor, resolveCommit } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import { appendEvent } from "../model/events.ts";
import type { StoredTask } from "../model/tasks.ts";
import { messageOf } from "../platform/errors.ts";
import { store, transaction } from "../platform/store/store.ts";
import { listSome } from "../platform/text.ts";
import { listKept } from "../tasks/kept/shelf.ts";
import { removeTask } from "../tasks/removal/remove.ts";
import { forgetComparisons } from "../tasks/status/compare.ts";
import { listTasks, type Task, updateTask } from "../tasks/task.ts";
import type { Landing, LandRequest } from "./route.ts";
import type { RouteName } from "./settings.ts";

/** `head` of the task with this id went into the branch `base` as `commit`. */
export type Landed = { task: string | null; head: string; base: string; commit: string; route: RouteName };

const COLUMNS = 'task_id AS task, head, base, merged AS "commit", route';

export function recordLanding(repo: Repo, landed: Landed): void {
  transaction(() => {
    save(repo, landed, new Date().toISOString());
    forgetComparisons();
    appendEvent({
      repo: repo.root,
      task: landed.task,
      type: "landed",
      message: `on ${landed.base} as ${landed.commit}`,
    });
  });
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

export function lastLanding({ id }: { id: string }): Landed | null {
  const sql = `SELECT ${COLUMNS} FROM landings WHERE task_id = ? AND landed_at IS NOT NULL ORDER BY landed_at DESC LIMIT 1`;
  return store().query<Landed, [string]>(sql).get(id);
}

/** The landing of the very head at which a task was removed. Null when it had more work by then, or never landed. */
export function finalLanding(repo: Repo, removed: StoredTask): Landed | null {
  const landed = lastLanding(removed);
  if (!landed) return null;
  // For one that was removed before tasks had ids, only its kept work can say.
  const kept = removed.stamped
    ? undefined
    : listKept(repo).find(({ record }) => !record.id && record.name === removed.name);
  const head = removed.lastHead ?? kept?.branchCommit ?? (removed.stamped ? null : landed.head);
  return head === landed.head ? landed : null;
}

/** Removes a landed task, restorably. Never throws: a task that must stay gets a remark. */
export async function clearAway(
  task: Task,
  { keep, dryRun, cwd }: Pick<LandRequest, "keep" | "dryRun" | "cwd">,
): Promise<Pick<Landing, "removed" | "remarks">> {
  if (keep || dryRun) return { removed: false, remarks: [] };
  const remarks: string[] = [];
  const kept = (why: string) => ({
    removed: false,
    remarks: [...remarks, `${why} Remove it later with: wt rm ${task.name}`],
  });
  try {
    const stacked = listTasks(task.repo).filter(({ base }) => base !== null && base === task.branch);
    const names = listSome(stacked.map(({ name }) => name));
    const landed = lastLanding(task);
    const isAllIn = (await resolveCommit(task.repo.root, `refs/heads/${task.branch}`)) === landed?.head;
    if (stacked.length > 0) {
      // Their pull requests would still name this branch as their base.
      if (!isAllIn || landed.route !== "local") return kept(`Kept "${task.name}": it is the base of ${names}.`);
      for (const other of stacked) await moveOnto(other, landed);
      remarks.push(`${landed.base} is now the base of ${names}.`);
    }
    // Git cannot always recognise a squash, but the record proves that this very commit is in.
    await removeTask(task, { cwd, discardCommits: isAllIn });
    return { removed: true, remarks };
  } catch (error) {
    return kept(messageOf(error));
  }
}

/** It may have left the landed task before that one's last commit, so that point is recorded too, under no task. */
async function moveOnto(stacked: Task, landed: Landed): Promise<void> {
  const head = await git(stacked.repo.root, ["merge-base", landed.head, `refs/heads/${stacked.branch}`]);
  recordLanding(stacked.repo, { ...landed, task: null, head });
  updateTask(stacked, { base: landed.base });
}

function save(repo: Repo, { task, head, base, commit, route }: Landed, at: string | null): void {
  const values = [repo.root, task, head, base, commit, route, at];
  store().run(
    "INSERT OR REPLACE INTO landings (repo, task_id, head, base, merged, route, landed_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
    values,
  );
}
