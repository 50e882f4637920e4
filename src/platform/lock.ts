// Locks between processes. Each is an exclusive SQLite transaction on an empty file, so the kernel releases it
// when its holder dies: there are no stale locks and no ages to judge.
import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { failed, systemCode } from "./errors.ts";

/** Null when someone holds it, this process included. Many can hold a `shared` one at once. Release it with `using`. */
export function tryLock(path: string, { shared = false } = {}): Disposable | null {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = new Database(path);
  try {
    file.run(`PRAGMA journal_mode = OFF; ${shared ? "BEGIN; SELECT count(*) FROM sqlite_master" : "BEGIN EXCLUSIVE"}`);
    return { [Symbol.dispose]: () => file.close() };
  } catch (error) {
    file.close();
    if (systemCode(error)?.startsWith("SQLITE_BUSY")) return null;
    throw error;
  }
}

export async function acquireLock(path: string, timeoutMs = 120_000): Promise<Disposable> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 2; ; pause = Math.min(pause * 1.5, 50)) {
    const lock = tryLock(path);
    if (lock) return lock;
    if (Date.now() > deadline) {
      throw failed("locked", `Another wt command still holds ${path}.`, "Let it finish, then run this again.");
    }
    await Bun.sleep(pause * (0.5 + Math.random()));
  }
}
