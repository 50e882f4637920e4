// The two who attend a task's agent: `wt run` while its agent lives, and a courier while anything is under way.

import { existsSync } from "node:fs";
import { untakenMessages } from "../../model/messages.ts";
import { storedTask } from "../../model/tasks.ts";
import { storePath, transaction } from "../../platform/store/store.ts";
import { type Task, taskAnywhere } from "../../tasks/task.ts";
import { Attendant, tryAttending } from "./attendant.ts";
import { isParked } from "./delivery.ts";
import { tryCourierLock } from "./summon.ts";

/** A transcript may lag behind the hook that summoned the courier. */
const LINGER_MS = 1000;
const STANDBY_MS = 250;

/** For `wt run`, which is inside the agent's row, so cmux answers it. */
export async function attendUntil(task: Task, ended: Promise<unknown>): Promise<void> {
  const attendant = new Attendant(task);
  const over = new AbortController();
  const { signal } = over;
  const end = (): void => over.abort();
  ended.then(end, end);
  let lock = tryAttending(task);
  for (; !lock && !signal.aborted; lock = tryAttending(task)) await Bun.sleep(10);
  using _lock = lock;
  while (!signal.aborted) await attendant.pause(await attendant.step({ mayStart: false }), signal);
  await attendant.seeOff();
}

/** Returns once the task has no message to deliver and no turn that only this courier would see to its end. */
export async function runCourier(id: string): Promise<void> {
  // The sender summons it before the message is committed, and holds the write lock until then.
  transaction(() => {});
  for (let again = true; again; again = again && hasMail(id)) {
    using lock = tryCourierLock(id);
    again = lock !== null && (await serve(id));
  }
}

/** False if the task has gone. */
async function serve(id: string): Promise<boolean> {
  const task = taskAnywhere(id);
  if (!task) return false;
  const attendant = new Attendant(task);
  for (let busyAt = performance.now(); performance.now() - busyAt < LINGER_MS; ) {
    if (!existsSync(storePath()) || storedTask(id)?.phase !== "open") return false;
    const state = await stepIfFree(attendant);
    if (state === null ? hasMail(id) : state === "busy") busyAt = performance.now();
    await (state === null ? Bun.sleep(STANDBY_MS) : attendant.pause("busy"));
  }
  return true;
}

async function stepIfFree(attendant: Attendant): Promise<"busy" | "at-rest" | null> {
  using lock = tryAttending(attendant.task);
  return lock && (await attendant.step({ mayStart: true }));
}

function hasMail(id: string): boolean {
  return !untakenMessages({ id }).every(isParked);
}
