import { dirname, join } from "node:path";
import { appendFileSync, mkdirSync, renameSync, statSync } from "./lazy-fs.ts";
import { stateDir } from "./paths.ts";

const MAX_BYTES = 1024 * 1024;

export function logPath(name: string): string {
  return join(stateDir(), "logs", `${name}.log`);
}

/** Adds a dated line to a log that keeps at most two files of 1 MiB. Never throws: a log must not fail its caller. */
export function appendLog(name: string, message: string): void {
  const path = logPath(name);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${new Date().toISOString()} ${message.slice(0, 4000)}\n`, { mode: 0o600 });
  } catch {}
}
