import { Database } from "bun:sqlite";
import { existsSync, renameSync } from "node:fs";
import { endLockHolder } from "../../daemon/lock.ts";
import { messageOf, systemCode } from "../../platform/errors.ts";
import { stateDir, withTilde } from "../../platform/paths.ts";
import { lastLine } from "../../platform/process.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { stateIsWritable, store, storePath } from "../../platform/store/store.ts";
import { type DoctorFinding, FIX, failure, ok } from "./finding.ts";

export function checkStore(): DoctorFinding[] {
  const shown = withTilde(storePath());
  if (!stateIsWritable()) {
    return [failure("store", `${withTilde(stateDir())} cannot be written`, `chmod -R u+rwX ${shellQuote(stateDir())}`)];
  }
  const damage = existsSync(storePath()) ? findDamage() : null;
  if (damage) return [failure("store", `${shown} is damaged: ${damage}`, FIX, moveAside)];
  // Throws when a newer release wrote it.
  store();
  return [ok("store", shown)];
}

/** On a connection of its own, which is closed again before any repair. */
function findDamage(): string | null {
  try {
    using database = new Database(storePath());
    database.run("PRAGMA busy_timeout = 30000");
    const verdict = database.query<{ quick_check: string }, []>("PRAGMA quick_check(1)").get()?.quick_check;
    return verdict === "ok" ? null : lastLine(verdict ?? "no answer");
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(systemCode(error) ?? "")) return messageOf(error);
    throw error;
  }
}

/** Its log goes with it under the matching name, so that SQLite's own tools can still recover from both. */
async function moveAside(): Promise<string> {
  const stopped = await endLockHolder();
  const aside = `${storePath()}.damaged-${new Date().toISOString().replaceAll(":", "")}`;
  for (const suffix of ["-wal", "-shm", ""]) {
    if (existsSync(storePath() + suffix)) renameSync(storePath() + suffix, aside + suffix);
  }
  const daemon = stopped === null ? "" : " The daemon was stopped; start it again with: wt daemon start";
  return `Moved the damaged store to ${withTilde(aside)}. Worktrees and branches are whole; briefs, agents and jobs are in that file.${daemon}`;
}
