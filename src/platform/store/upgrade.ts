// What surrounds the migration of an earlier release's database.

import { Database } from "bun:sqlite";
import { renameSync, rmSync } from "node:fs";
import { TREE_VARIABLE } from "../caller.ts";
import { refused, type WtError } from "../errors.ts";
import { stateDir, toolPath } from "../paths.ts";
import { runSync, spawnDetached } from "../process.ts";
import type { ProcessIdentity } from "../process-identity.ts";
import { isAlive } from "../process-identity.ts";
import { SYSTEM } from "../system/index.ts";

/** `daemon` is there when one was running, and says what became of it. */
export type Upgrade = { backup: string; daemon?: "restarted" | "restarting" | "failed" };

/** A job that an earlier release is running in the foreground could never record its end. The daemon's are queued again. */
export function whyNotNow(database: Database): WtError | null {
  if (database.query("SELECT 1 FROM sqlite_master WHERE name = 'job_claims'").get() === null) return null;
  const sql =
    "SELECT id, pid, started FROM job_claims JOIN jobs ON number = job WHERE pid NOT IN (SELECT pid FROM daemon)";
  const running = database.query<ProcessIdentity & { id: string }, []>(sql).all().find(isAlive);
  if (!running) return null;
  const message = `The database must be upgraded, and an earlier release is running ${running.id} in process ${running.pid}.`;
  return refused("in-use", message, "Let that command finish, or end it with Ctrl-C, then run this again.");
}

/** On a connection of its own, since the caller's is in a transaction. Returns the copy's path. */
export function backUp(path: string, version: number): string {
  const backup = `${path}.v${version}.backup`;
  const partial = `${backup}.partial`;
  rmSync(partial, { force: true });
  using source = new Database(path, { readonly: true });
  source.run("VACUUM INTO ?", [partial]);
  renameSync(partial, backup);
  return backup;
}

/**
 * A running daemon can write nothing to the migrated database, so it is replaced, with its own environment where
 * that can be read. A process below that daemon ends with it, and so cannot wait for the result.
 */
export function restartDaemon(database: Database, mayWait: boolean): Upgrade["daemon"] {
  const daemon = database.query<ProcessIdentity, []>("SELECT pid, started FROM daemon").get();
  if (!daemon || !isAlive(daemon)) return undefined;
  const own = SYSTEM.environment(daemon.pid);
  const cleared = own && Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const options = { cwd: "/", env: { ...cleared, ...own, WT_HOME: stateDir(), [TREE_VARIABLE]: undefined } };
  const argv = [toolPath("wt"), "daemon", "restart"];
  if (mayWait && !process.env.WT_JOB_ID) return runSync(argv, options).code === 0 ? "restarted" : "failed";
  spawnDetached(argv, options);
  return "restarting";
}
