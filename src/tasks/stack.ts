// Tasks that are based on another task's branch, and where they go when that one does.

import { mergeBase } from "../git/git.ts";
import { defaultBranch, localBranch, type Refs, readRefs, upstreamOf } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { githubRemote } from "../github/remote.ts";
import { selectTasks, storedTask } from "../model/tasks.ts";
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

/** The commit after which a task's own commits begin. Ask before its base goes: that one's reflog goes with it. */
export async function ownStart(task: Task, { tip, base, start }: Standing): Promise<string | null> {
  return start?.commit ?? (tip && base && (await mergeBase(task.repo.root, tip.commit, base.commit))) ?? task.fork;
}

/**
 * Comes before a parent's removal. Its children take its base, with only their own changes: at once if it is merged,
 * and else for as long as it stays removed. They stay on a branch that stays. Returns remarks that name them all.
 */
export async function releaseChildren(parent: Task, standing: Standing, deletesBranch: boolean): Promise<string[]> {
  const all = childrenOf(parent);
  if (all.length === 0) return [];
  if (!deletesBranch && !(parent.ownsBranch && isMerged(standing)))
    return [`${parent.branch} stays the base of ${namesOf(all)}. To change that: wt set <task> --base <ref>`];
  const refs = await readRefs(parent.repo);
  // On GitHub the pull requests must move first, which pushing or landing them does.
  const staying = isMerged(standing) && !(await githubRemote(parent.repo)) ? [] : pushedChildren(parent, refs);
  const children = all.filter((child) => !staying.some(({ id }) => id === child.id));
  for (const child of children) {
    const fork = await ownStart(child, await readStanding(child, refs));
    const move = isMerged(standing)
      ? { base: parent.base, parent: null, landedParent: parent.id }
      : { parent: parent.id };
    // What it landed in a parent that never landed is its own again.
    const isOwed = !isMerged(standing) && hasEverLanded(child);
    updateTask(child, { fork: isOwed ? child.fork : fork, ...move });
  }
  const stays = `The pushed ${parent.branch} stays the base of ${namesOf(staying)}, for the sake of pull requests. To change that: wt set <task> --base <ref>`;
  return [...nowBaseOf(parent, children, refs), ...(staying.length > 0 ? [stays] : [])];
}

/** The remark for children that have taken their parent's base. */
export function nowBaseOf({ repo, base }: Task, children: Task[], refs: Refs): string[] {
  return children.length > 0 ? [`${base ?? defaultBranch(repo, refs)} is now the base of ${namesOf(children)}.`] : [];
}

function namesOf(tasks: Task[]): string {
  return tasks.map(({ name }) => name).join(", ");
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
