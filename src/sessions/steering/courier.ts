// The two who attend a task's agent: `wt run` while its agent lives, and a courier while anything is under way.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { locate } from "../../git/repo.ts";
import { untakenMessages } from "../../model/messages.ts";
import { storedTask } from "../../model/tasks.ts";
import { tryLock } from "../../platform/lock.ts";
import { stateDir } from "../../platform/paths.ts";
import { storePath, transaction } from "../../platform/store/store.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import { Attendant, tryAttending } from "./attendant.ts";
import { isParked } from "./delivery.ts";

/** A transcript may lag behind the hook that summoned the courier. */
const LINGER_MS = 1000;
const STANDBY_MS = 250;

/** For `wt run`, which is inside the agent's row, so cmux answers it. */
export async function attendUntil(task: Task, ended: Promise<unknown>): Promise<void> {
  const attendant = new Attendant(task);
  let hasEnded = false;
  let wake = (): void => {};
  const end = (): void => {
    hasEnded = true;
    wake();
  };
  ended.then(end, end);
  const pause = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, hasEnded ? 0 : ms);
    });
  let lock = tryAttending(task);
  for (; !lock && !hasEnded; lock = tryAttending(task)) await pause(10);
  using _lock = lock;
  while (!hasEnded) await pause((await attendant.step({ mayStart: false })).pauseMs);
  await attendant.seeOff();
}

/** Returns once the task has no message to deliver and no turn that only this courier would see to its end. */
export async function runCourier(id: string): Promise<void> {
  // The sender summons it before the message is committed, and holds the write lock until then.
  transaction(() => {});
  for (let again = true; again; again = again && hasMail(id)) {
    using lock = tryLock(join(stateDir(), "locks", `courier-${id}`));
    again = lock !== null && (await serve(id));
  }
}

/** False if the task has gone. */
async function serve(id: string): Promise<boolean> {
  const repo = locate(storedTask(id)?.root ?? "/")?.repo;
  const task = repo && taskWithId(repo, id);
  if (!task) return false;
  const attendant = new Attendant(task);
  for (let busyAt = performance.now(); performance.now() - busyAt < LINGER_MS; ) {
    if (!existsSync(storePath()) || storedTask(id)?.phase !== "open") return false;
    const { isBusy, pauseMs } = (await stepIfFree(attendant)) ?? { isBusy: hasMail(id), pauseMs: STANDBY_MS };
    if (isBusy) busyAt = performance.now();
    await Bun.sleep(pauseMs);
  }
  return true;
}

async function stepIfFree(attendant: Attendant): Promise<{ pauseMs: number; isBusy: boolean } | null> {
  using lock = tryAttending(attendant.task);
  return lock && (await attendant.step({ mayStart: true }));
}

function hasMail(id: string): boolean {
  return !untakenMessages({ id }).every(isParked);
}
