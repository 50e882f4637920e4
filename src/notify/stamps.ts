// When each of Claude's turns began: one file a session, holding epoch seconds.
import { join } from "node:path";
import { existsSync, mkdirSync, removeOlderFiles, rmSync } from "../platform/lazy-fs.ts";
import { homeDir } from "../platform/paths.ts";

const KEPT_MS = 3 * 86_400_000;

/** Not atomic, which is quicker: a garbled stamp costs one banner. */
export async function stampTurn(session: string): Promise<void> {
  if (!existsSync(stampPath(session))) prepareFolder();
  await Bun.write(stampPath(session), `${Math.floor(Date.now() / 1000)}\n`);
}

/** Once a session: also clears away the stamps of sessions that crashed. */
function prepareFolder(): void {
  mkdirSync(stampsFolder(), { recursive: true, mode: 0o700 });
  removeOlderFiles(stampsFolder(), KEPT_MS);
}

export function dropStamp(session: string): void {
  rmSync(stampPath(session), { force: true });
}

/** Null for a stamp that is missing, garbled or in the future. */
export async function turnSeconds(session: string): Promise<number | null> {
  const stamp = (
    await Bun.file(stampPath(session))
      .text()
      .catch(() => "")
  ).trim();
  const seconds = Date.now() / 1000 - Number(stamp);
  return /^\d+$/.test(stamp) && seconds >= 0 ? seconds : null;
}

function stampsFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homeDir(), ".local/state"), "claude-start-times");
}

function stampPath(session: string): string {
  return join(stampsFolder(), session.replace(/[^A-Za-z0-9-]/g, "").slice(0, 200) || "unknown");
}
