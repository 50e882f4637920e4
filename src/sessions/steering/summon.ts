import { join } from "node:path";
import { tryLock } from "../../platform/lock.ts";
import { stateDir, toolPath } from "../../platform/paths.ts";
import { startDetached } from "../../runtimes/caller.ts";

/** Starts the task's courier, which leaves at once if it has one. It belongs to no job or session of the caller's. */
export function summonCourier(task: string): void {
  // It may have to open the task's row, which goes in cmux if the sender is there.
  const env = { WT_HOME: stateDir(), CMUX_WORKSPACE_ID: process.env.CMUX_WORKSPACE_ID };
  startDetached([toolPath("wt"), "session", "attend", task], { cwd: "/", env });
}

/** For whoever waits on a message: a courier that was killed is replaced. */
export function ensureCourier(task: string): void {
  const free = tryCourierLock(task);
  free?.[Symbol.dispose]();
  if (free) summonCourier(task);
}

export function tryCourierLock(task: string): Disposable | null {
  return tryLock(join(stateDir(), "locks", `courier-${task}`));
}
