// Which task lies on which. It is read from their bases each time: a task's parent is the task that has that branch.

import { defaultBranch, type Refs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { baseBranch } from "../base.ts";
import { listTasks, type Task } from "../task.ts";

/** The parent's name, by the name of each task that has one. */
export type Parents = ReadonlyMap<string, string>;

/** By custom these are merged again and again. */
export const LONG_LIVED =
  /^(main|master|trunk|dev|develop|development|next|staging|production|(releases?|stable)([/-].*)?)$/;

/** One listing of the tasks serves each reading of the refs. */
const KNOWN = new WeakMap<Refs, Parents>();

/** A worktree of the default branch, or of one such as `develop`, is where stacks end, and no part of one. */
export function isTrunk({ repo, branch, ownsBranch }: Task, refs: Refs): boolean {
  return branch !== null && (branch === defaultBranch(repo, refs) || (!ownsBranch && LONG_LIVED.test(branch)));
}

export function readParents(repo: Repo, refs: Refs): Parents {
  return KNOWN.getOrInsertComputed(refs, () => {
    const tasks = listTasks(repo);
    const holders = new Map(tasks.filter((task) => !isTrunk(task, refs)).map(({ branch, name }) => [branch, name]));
    return parentsFrom(
      tasks.map(({ name, base }) => ({ name, parent: holders.get(baseBranch(repo, refs, base) ?? "") })),
    );
  });
}

export function parentName({ repo, name, base }: Task, refs: Refs): string | null {
  if (base === null || base === defaultBranch(repo, refs)) return null;
  return readParents(repo, refs).get(name) ?? null;
}

/** Leaves out a link to a task that is not given, and one that would close a circle. */
export function parentsFrom(tasks: { name: string; parent?: string | null }[]): Parents {
  const names = new Set(tasks.map(({ name }) => name));
  const parents = new Map<string, string>();
  for (const { name, parent } of tasks)
    if (parent && names.has(parent) && ![parent, ...under(parents, parent)].includes(name)) parents.set(name, parent);
  return parents;
}

/** The tasks that one lies on, nearest first. */
export function under(parents: Parents, name: string): string[] {
  const parent = parents.get(name);
  return parent === undefined ? [] : [parent, ...under(parents, parent)];
}

/** The tasks that lie on one, directly or not, parents first. */
export function above(parents: Parents, name: string): string[] {
  return [...parents].flatMap(([child, parent]) => (parent === name ? [child, ...above(parents, child)] : []));
}

/** Keeps the order, but a task waits for the nearest one under it that is also given. */
export function parentsFirst(parents: Parents, names: string[]): string[] {
  const given = new Set(names);
  const ordered = new Set<string>();
  const waiting = new Map<string, string[]>();
  const add = (name: string): void => {
    ordered.add(name);
    for (const child of waiting.get(name) ?? []) add(child);
  };
  for (const name of given) {
    const below = under(parents, name).find((other) => given.has(other));
    if (below === undefined || ordered.has(below)) add(name);
    else waiting.getOrInsert(below, []).push(name);
  }
  return [...ordered];
}
