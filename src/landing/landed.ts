// The record of a merge on either route, and what follows it. No failure afterwards takes the record back.

import { isAncestor, resolveCommit } from "../git/git.ts";
import { type Refs, readRefs } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { agentState } from "../model/agent-state.ts";
import { appendEvent } from "../model/events.ts";
import { leadOf } from "../model/sets.ts";
import type { StoredTask } from "../model/tasks.ts";
import { messageOf } from "../platform/errors.ts";
import { store, transaction } from "../platform/store/store.ts";
import { listSome } from "../platform/text.ts";
import { baseTips, type Tip } from "../tasks/base.ts";
import { listKept } from "../tasks/kept/shelf.ts";
import { removeTask } from "../tasks/removal/remove.ts";
import { childrenOf } from "../tasks/stack.ts";
import { forgetComparisons, rememberedProof } from "../tasks/status/compare.ts";
import { type LandedAs, landedSpan } from "../tasks/status/landed-span.ts";
import { isHeld, isUndone } from "../tasks/status/proof.ts";
import type { Task } from "../tasks/task.ts";
import type { Landing, LandRequest } from "./route.ts";
import type { RouteName } from "./settings.ts";
import { liftChildren } from "./stacks/lift.ts";

export type Landed = LandedAs & { route: RouteName };

const COLUMNS = 'task_id AS task, head, base, merged AS "commit", onto, route';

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

/** Those of its landings that `wt unland` has not taken off, newest first. */
export function standingLandings({ id }: { id: string }): Landed[] {
  const sql = `SELECT ${COLUMNS} FROM landings WHERE task_id = ? AND landed_at IS NOT NULL AND unlanded_at IS NULL
    ORDER BY landed_at DESC`;
  return store().query<Landed, [string]>(sql).all(id);
}

export function landingsIn(repo: Repo): Landed[] {
  return store()
    .query<Landed, [string]>(`SELECT ${COLUMNS} FROM landings WHERE repo = ? AND landed_at IS NOT NULL`)
    .all(repo.root);
}

export function recordUnlanding(repo: Repo, { task, commit, base }: Landed): void {
  transaction(() => {
    const sql = "UPDATE landings SET unlanded_at = ? WHERE task_id = ? AND merged = ?";
    store().run(sql, [new Date().toISOString(), task, commit]);
    appendEvent({ repo: repo.root, task, type: "unlanded", message: `${commit} is off ${base}` });
  });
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

/** Hands a landed task's children to its base, and removes it, restorably. Never throws: a task that must stay gets a remark. */
export async function clearAway(
  task: Task,
  { keep, dryRun, cwd }: Pick<LandRequest, "keep" | "dryRun" | "cwd">,
): Promise<Pick<Landing, "removed" | "remarks">> {
  const remarks: string[] = [];
  if (dryRun) return { removed: false, remarks };
  const kept = (why: string) => ({
    removed: false,
    remarks: [
      ...remarks,
      `${why} Remove it later with: wt rm ${task.name}${agentState(leadOf(task)) === "idle" ? " --close" : ""}`,
    ],
  });
  try {
    const isLocal = lastLanding(task)?.route === "local";
    if (isLocal) remarks.push(...(await liftChildren(task)));
    if (keep) return { removed: false, remarks };
    const names = listSome(childrenOf(task).map(({ name }) => name));
    // Their pull requests would still name this branch as their base.
    if (names && !isLocal) return kept(`Kept "${task.name}": it is the base of ${names}.`);
    return { removed: true, remarks: [...remarks, ...(await removeTask(task, { cwd })).remarks] };
  } catch (error) {
    return kept(messageOf(error));
  }
}

/** Whether the base still holds what a landing put there. It needs nothing of the task, which may be long gone. */
export async function isStillLanded(repo: Repo, landed: Landed, known?: Refs): Promise<boolean> {
  const refs = known ?? (await readRefs(repo));
  const named = await baseTips(repo, refs, landed.base);
  // A task that landed in another has gone on with that one.
  const tips = named.length > 0 ? named : await baseTips(repo, refs, null);
  return rememberedProof(landed.commit, tips, () => isHeldBy(repo, landed, tips));
}

async function isHeldBy(repo: Repo, landed: Landed, tips: Tip[]): Promise<boolean> {
  const { commit } = landed;
  const from = await resolveCommit(repo.root, (await landedSpan(repo, landed))?.from ?? `${commit}^`);
  if (from === null || !(await resolveCommit(repo.root, commit))) return false;
  const span = { from, to: commit };
  let isThere = false;
  for (const tip of tips) {
    if (!(await isAncestor(repo.root, commit, tip.commit))) isThere ||= await isHeld(repo, span, tip.commit);
    else if (await isUndone(repo, span, commit, tip.commit)) return false;
    else isThere = true;
  }
  return isThere;
}

function save(repo: Repo, { task, head, base, commit, onto, route }: Landed, at: string | null): void {
  const values = [repo.root, task, head, base, commit, onto, route, at];
  store().run(
    "INSERT OR REPLACE INTO landings (repo, task_id, head, base, merged, onto, route, landed_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    values,
  );
}
