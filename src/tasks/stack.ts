// Tasks that are based on another task's branch, and where they go when that one does.

import { mergeBase } from "../git/git.ts";
import { localBranch, type Refs, readRefs, upstreamOf } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { selectTasks, storedTask } from "../model/tasks.ts";
import { listSome } from "../platform/text.ts";
import { isMerged, readStanding, type Standing } from "./status/standing.ts";
import { hasEverLanded } from "./status/start.ts";
import { listTasks, type Task, updateTask } from "./task.ts";

export function childrenOf({ repo, branch }: Task): Task[] {
  return listTasks(repo).filter(({ base }) => base !== null && base === branch);
}

/** Those whose pull requests may name the parent's pushed branch as their base. */
export function pushedChildren(parent: Task, refs: Refs): Task[] {
  const isPushed = ({ branch }: Task): boolean => branch !== null && upstreamOf(refs, branch) !== undefined;
  return isPushed(parent) ? childrenOf(parent).filter(isPushed) : [];
}

/**
 * Comes before a parent's removal. Its children take its base, with only their own changes: at once if it is merged,
 * and else for as long as it stays removed. Returns a remark.
 */
export async function releaseChildren(parent: Task, standing: Standing, deletesBranch: boolean): Promise<string[]> {
  const all = childrenOf(parent);
  if (all.length === 0 || !(deletesBranch || (parent.ownsBranch && isMerged(standing)))) return [];
  const refs = await readRefs(parent.repo);
  const staying = new Set(pushedChildren(parent, refs).map(({ id }) => id));
  const children = all.filter(({ id }) => !staying.has(id));
  for (const child of children) {
    // The parent's reflog, which knows what the child took from it, goes with its branch.
    const { tip, base, start } = await readStanding(child, refs);
    const fork = start?.commit ?? (tip && base && (await mergeBase(parent.repo.root, tip.commit, base.commit)));
    const move = isMerged(standing) ? { base: parent.base, parent: null } : { parent: parent.id };
    // What it landed in a parent that never landed is its own again.
    const isOwed = !isMerged(standing) && hasEverLanded(child);
    updateTask(child, { fork: isOwed ? child.fork : (fork ?? child.fork), ...move });
  }
  const names = listSome(children.map(({ name }) => name));
  return names ? [`${parent.base ?? standing.base?.name} is now the base of ${names}.`] : [];
}

/** Comes after each removal and restore, of a parent or a child. It may be repeated. */
export async function followParents(repo: Repo): Promise<void> {
  let refs: Refs | undefined;
  for (const task of listTasks(repo)) {
    const parent = task.parent === null ? undefined : storedTask(task.parent);
    if (parent?.phase === "open" && task.base !== parent.branch)
      updateTask(task, { base: parent.branch, parent: null });
    if (parent?.phase !== "removed") continue;
    if (task.base === parent.branch) {
      refs ??= await readRefs(repo);
      if (localBranch(refs, task.base)) continue;
      updateTask(task, { base: nearestBase(repo, refs, parent.base) });
    }
    if (hasEverLanded(parent)) updateTask(task, { parent: null });
  }
}

/** The tasks under a removed one may have gone too. */
function nearestBase(repo: Repo, refs: Refs, base: string | null): string | null {
  const removed = selectTasks("WHERE repo = ? AND phase = 'removed' ORDER BY removed_at", repo.root);
  const below = new Map(removed.map((task) => [task.branch, task.base]));
  let nearest = base;
  while (nearest !== null && !localBranch(refs, nearest) && below.has(nearest)) {
    const next: string | null = below.get(nearest) ?? null;
    below.delete(nearest);
    nearest = next;
  }
  return nearest;
}
