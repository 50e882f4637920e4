// The daemon is whichever process holds this lock. That stays true when the store is damaged, replaced or gone.

import { join } from "node:path";
import { liveDaemon } from "../model/daemon.ts";
import { failed } from "../platform/errors.ts";
import { tryLock } from "../platform/lock.ts";
import { realPath, stateDir } from "../platform/paths.ts";
import { signalProcess } from "../platform/process.ts";
import type { ProcessIdentity } from "../platform/process-identity.ts";
import { commandLineOf, inspectProcess, isAlive } from "../platform/process-identity.ts";
import { SYSTEM } from "../platform/system/index.ts";

/** Two processes that try the lock at the same instant can both miss it. */
const LOCK_TRIES = 10;
const STOP_MS = 15_000;

export async function daemonLock(): Promise<Disposable> {
  for (let tries = 1; ; tries++) {
    const lock = tryLock(lockPath());
    if (lock) return lock;
    const other = liveDaemon();
    if (other || tries === LOCK_TRIES) {
      const which = other ? ` (process ${other.pid})` : "";
      throw failed("daemon-running", `A daemon is running already${which}.`, "Stop it first: wt daemon stop");
    }
    await Bun.sleep(10 + Math.random() * 40);
  }
}

/** Returns the id of the process that was ended, if there was one. `known` is the daemon that the store names. */
export async function endLockHolder(known: ProcessIdentity | null = null): Promise<number | null> {
  const holders = (SYSTEM.withOpen(realPath(lockPath())) ?? []).flatMap((pid) =>
    pid !== known?.pid && / daemon run\b/.test(commandLineOf(pid)) ? (inspectProcess(pid) ?? []) : [],
  );
  const daemons = [...(known ? [known] : []), ...holders];
  // As with Ctrl-C, and unlike any other death, the daemon is then not started again.
  for (const signal of ["SIGINT", "SIGKILL"] as const) {
    for (const { pid } of daemons.filter(isAlive)) {
      signalProcess(pid, signal);
      // A suspended process would not hear it.
      signalProcess(pid, "SIGCONT");
    }
    for (const deadline = Date.now() + STOP_MS; daemons.some(isAlive) && Date.now() < deadline; ) await Bun.sleep(10);
  }
  const survivor = daemons.find(isAlive);
  if (survivor) {
    const message = `The daemon, process ${survivor.pid}, could not be stopped from here.`;
    throw failed("daemon-running", message, "Run this as its user, outside any sandbox.");
  }
  return daemons[0]?.pid ?? null;
}

function lockPath(): string {
  return join(stateDir(), "daemon.lock");
}
