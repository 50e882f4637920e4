// Tasks that are based on another task's branch, and where they go when that one does.

import { mergeBase } from "../git/git.ts";
import { type Refs, readRefs, upstreamOf } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { storedTask } from "../model/tasks.ts";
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
    const move = isMerged(standing) ? { base: parent.base, formerParent: null } : { formerParent: parent.id };
    // What it landed in a parent that never landed is its own again.
    const isOwed = !isMerged(standing) && hasEverLanded(child);
    updateTask(child, { fork: isOwed ? child.fork : (fork ?? child.fork), ...move });
  }
  const names = listSome(children.map(({ name }) => name));
  return names ? [`${parent.base ?? standing.base?.name} is now the base of ${names}.`] : [];
}

/** Follows each removal and restore of a parent that was not merged. It may be repeated. */
export function followParents(repo: Repo): void {
  for (const task of listTasks(repo)) {
    const parent = task.formerParent === null ? undefined : storedTask(task.formerParent);
    if (parent?.phase === "removed" && task.base === parent.branch) updateTask(task, { base: parent.base });
    if (parent?.phase === "open" && task.base !== parent.branch)
      updateTask(task, { base: parent.branch, formerParent: null });
  }
}
