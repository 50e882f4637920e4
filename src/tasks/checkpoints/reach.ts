// The worktrees that a turn can write: its task's, and in a set the other members' too. They are checkpointed as one,
// in that the task's checkpoint names one of each other member.

import { locate } from "../../git/repo.ts";
import { openMembersAround } from "../../model/sets.ts";
import type { TaskRecord } from "../../model/tasks.ts";
import { type CaptureOptions, capture } from "./capture.ts";
import { type CheckpointSite, lockCheckpoints } from "./store.ts";

export type TaskSite = CheckpointSite & { id: string; name: string };

/** Holds the lock of each one's checkpoints. */
export type Reach = Disposable & { others: TaskSite[]; capture(options?: CaptureOptions): Promise<string> };

/** Null unless its worktree is where its record says. */
export function siteOf(record: Omit<TaskRecord, "path"> & { path: string | null }): TaskSite | null {
  const { id, name, path, branch, followsHead, fork } = record;
  const location = path === null ? null : locate(path);
  return path && location?.worktree === path ? { ...location, id, name, path, branch, followsHead, fork } : null;
}

export function othersAround({ id }: { id: string }): TaskSite[] {
  return openMembersAround(id).flatMap((member) => (member.id !== id && siteOf(member)) || []);
}

export async function lockReach(site: TaskSite, timeoutMs?: number): Promise<Reach> {
  const others = othersAround(site);
  using taken = new DisposableStack();
  // In one order, whichever member asks.
  for (const each of [site, ...others].sort((a, b) => (a.id < b.id ? -1 : 1)))
    taken.use(await lockCheckpoints(each, timeoutMs));
  const locks = taken.move();
  return {
    others,
    async capture(options) {
      const named = await Promise.all(others.map(async (other) => [other.id, await capture(other, options)]));
      return await capture(site, { ...options, others: others.length > 0 ? Object.fromEntries(named) : undefined });
    },
    [Symbol.dispose]: () => locks.dispose(),
  };
}
