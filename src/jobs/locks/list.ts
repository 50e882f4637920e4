import type { StoredTask } from "../../model/tasks.ts";
import { branchLockOf, ownedTasks, requireOwnedTask } from "./branch-locks.ts";
import { type HeldLock, heldLocks } from "./claims.ts";

/** A branch lock's key is its branch, and no job holds it. */
export type ListedLock = Omit<HeldLock, "kind" | "job"> & {
  kind: HeldLock["kind"] | "branch";
  job: string | null;
  branch?: string;
  task?: string;
};

export function listLocks(root?: string): ListedLock[] {
  return [...ownedTasks().map(listed), ...heldLocks()].filter(({ repo }) => root === undefined || repo === root);
}

/** A session or checkout lock, by its key. */
export function findHeldLock(key: string): HeldLock | undefined {
  return heldLocks().find((lock) => lock.key === key);
}

export function requireListedLock(root: string, name: string): ListedLock {
  return listed(requireOwnedTask(root, name));
}

function listed(task: StoredTask): ListedLock {
  const lock = branchLockOf(task);
  return { key: lock.branch, kind: "branch", ...lock, shared: false, job: null, stale: task.phase === "removed" };
}
