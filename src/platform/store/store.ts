import { constants, Database } from "bun:sqlite";
import { join } from "node:path";
import { failed, systemCode } from "../errors.ts";
import { accessSync, existsSync, loadFs, mkdirSync, readFileSync } from "../lazy-fs.ts";
import { stateDir } from "../paths.ts";
import { MIGRATIONS } from "./migrations.ts";
import type { Upgrade } from "./upgrade.ts";

const UPGRADE_WAIT_MS = 8000;
// Bun keeps 20 prepared statements, and one job or one status needs more.
Database.MAX_QUERY_CACHE_SIZE = 200;

let opened: { path: string; database: Database } | undefined;

let isHook = false;
let upgrade: Upgrade | undefined;

export function storePath(): string {
  return join(stateDir(), "coppice.db");
}

/**
 * The one database, opened and migrated on first use. Bind parameters by position, or by name with no prefix.
 * Where the state folder is read-only, reads work and writes throw. `busyMs` counts on the first call only:
 * it is how long a statement waits for another process's write.
 */
export function store(busyMs = 30_000): Database {
  const path = storePath();
  if (opened?.path !== path) {
    opened = { path, database: stateIsWritable() ? openWritable(path, busyMs) : openReadOnly(path, busyMs) };
  }
  return opened.database;
}

/** The first call of a hook: it waits little, as the agent waits too, and it runs outside any sandbox. */
export function storeForHook(): void {
  const [path, busyMs] = [storePath(), 500];
  isHook = true;
  if (!opened && existsSync(path)) opened = { path, database: openWritable(path, busyMs) };
  store(busyMs);
}

/** Whether this process may bring the store into line with what it finds on disk. A hook has no time to. */
export function mayReconcile(): boolean {
  return !isHook && stateIsWritable();
}

/** Set if this very process brought an earlier release's database up to date. */
export function upgradeMade(): Upgrade | undefined {
  return upgrade;
}

/** Whether opening the store would migrate it. */
export function storeIsOutdated(): boolean {
  if (opened || !existsSync(storePath())) return false;
  using database = new Database(storePath());
  database.run("PRAGMA busy_timeout = 30000");
  return checkedVersion(database, storePath()) < MIGRATIONS.length;
}

/** Takes the write lock at the start, so that what `work` reads still holds when it writes. It may nest. */
export function transaction<Result>(work: () => Result): Result {
  return store().transaction(work).immediate();
}

/** Several reads that must see one state of the store. */
export function inSnapshot<Result>(read: () => Result): Result {
  return store().transaction(read).deferred();
}

export function stateIsWritable(): boolean {
  try {
    mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
    accessSync(stateDir(), loadFs().constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** For a change of several steps, which must not find this out half way. */
export function requireWritableState(): void {
  if (stateIsWritable()) return;
  throw failed(
    "read-only",
    `This command must write to ${stateDir()}, which is read-only here.`,
    "Fix its permissions, or run the command outside the agent's sandbox.",
  );
}

function openWritable(path: string, busyMs: number): Database {
  const database = new Database(path, { strict: true });
  database.run(`PRAGMA busy_timeout = ${busyMs}; PRAGMA foreign_keys = ON`);
  if (checkedVersion(database, path) < MIGRATIONS.length) {
    enableWal(database, busyMs);
    // Another process may be migrating, and a hook that gave up on it would enforce no scope.
    database.run(`PRAGMA busy_timeout = ${Math.max(busyMs, UPGRADE_WAIT_MS)}`);
    const { backUp, restartDaemon, whyNotNow }: typeof import("./upgrade.ts") = require("./upgrade.ts");
    const obstacle = whyNotNow(database);
    if (obstacle) {
      database.close();
      // A hook can still read the scopes, from a migrated copy in memory.
      if (isHook) return openReadOnly(path, busyMs);
      throw obstacle;
    }
    migrate(database, path, (version) => {
      upgrade = { backup: backUp(path, version) };
    });
    if (upgrade) upgrade.daemon = restartDaemon(database, !isHook);
    database.run(`PRAGMA busy_timeout = ${busyMs}`);
  }
  // A reader in a read-only folder can follow the log only if its two side files are already there.
  database.fileControl(constants.SQLITE_FCNTL_PERSIST_WAL, 1);
  database.run("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0");
  return database;
}

function openReadOnly(path: string, busyMs: number): Database {
  if (!existsSync(path)) return migratedInMemory(new Database(":memory:", { strict: true }), path);
  const hasLog = existsSync(`${path}-wal`) && existsSync(`${path}-shm`);
  const database = hasLog ? new Database(path, { readonly: true, strict: true }) : inMemory(readFileSync(path));
  database.run(`PRAGMA busy_timeout = ${busyMs}`);
  if (hasLog && checkedVersion(database, path) === MIGRATIONS.length) return database;
  return migratedInMemory(hasLog ? inMemory(database.serialize()) : database, path);
}

function inMemory(image: Uint8Array): Database {
  // Bytes 18 and 19 of the header say "WAL", which a database in memory cannot use.
  return Database.deserialize(image.fill(1, 18, 20), { strict: true });
}

function migratedInMemory(database: Database, path: string): Database {
  migrate(database, path);
  database.run("PRAGMA query_only = ON");
  return database;
}

function checkedVersion(database: Database, path: string): number {
  const version = database.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw failed("store-newer", `${path} was written by a newer release of Coppice.`, "Update this one: wt update");
}

/** Switching to WAL ignores the busy timeout, so processes that start together must retry. */
function enableWal(database: Database, busyMs: number): void {
  for (const deadline = Date.now() + busyMs; ; Bun.sleepSync(5 + Math.random() * 10)) {
    try {
      database.run("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if (!systemCode(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
    }
  }
}

/** `before` runs with the write lock held, if an earlier release's data is about to change. */
function migrate(database: Database, path: string, before?: (version: number) => void): void {
  const apply = database.transaction(() => {
    const version = checkedVersion(database, path);
    if (version === MIGRATIONS.length) return;
    if (version > 0) before?.(version);
    for (const migration of MIGRATIONS.slice(version)) database.run(migration);
    database.run(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
  // Replacing a table must not fire the cascades of those that point at it.
  database.run("PRAGMA foreign_keys = OFF");
  apply.immediate();
  database.run("PRAGMA foreign_keys = ON");
}
