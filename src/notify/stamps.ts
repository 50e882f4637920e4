// When each of Claude's turns began: one file a session, holding epoch seconds.
import { mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readRaw, writeAtomic } from "../platform/files.ts";
import { homeDir } from "../platform/paths.ts";

const KEPT_MS = 3 * 86_400_000;

export function stampTurn(session: string): void {
  mkdirSync(stampsFolder(), { recursive: true, mode: 0o700 });
  writeAtomic(stampPath(session), `${Math.floor(Date.now() / 1000)}\n`, { durable: false });
  for (const name of listFolder(stampsFolder())) {
    const path = join(stampsFolder(), name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && Date.now() - stats.mtimeMs >= KEPT_MS) rmSync(path, { force: true });
  }
}

export function dropStamp(session: string): void {
  rmSync(stampPath(session), { force: true });
}

/** Null for a stamp that is missing, garbled or in the future. */
export function turnSeconds(session: string): number | null {
  const stamp = readRaw(stampPath(session))?.trim() ?? "";
  const seconds = Date.now() / 1000 - Number(stamp);
  return /^\d+$/.test(stamp) && seconds >= 0 ? seconds : null;
}

function stampsFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homeDir(), ".local/state"), "claude-start-times");
}

function stampPath(session: string): string {
  return join(stampsFolder(), session.replace(/[^A-Za-z0-9-]/g, "").slice(0, 200) || "unknown");
}
