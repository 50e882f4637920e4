// Runs the git commands that take git's locks, so that a kill of wt leaves none behind.
//
// Such a git has a session of its own and writes to files, so neither a signal to wt's process group nor a broken pipe
// stops it half way. The next command waits for it, or asks it to end, and git takes its own locks away. Only a git
// that was itself killed leaves any, and git's trace then shows which of them were its own.

import { closeSync, existsSync, mkdirSync, openSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { TREE_VARIABLE } from "../platform/caller.ts";
import { listFolder, readNote, readRaw } from "../platform/files.ts";
import { acquireLock } from "../platform/lock.ts";
import { childEnvironment, type RunOptions, type RunResult } from "../platform/process.ts";
import { inspectProcess, isAlive, isOrphaned, ownedName, type ProcessIdentity } from "../platform/process-identity.ts";
import { endProcessTree } from "../platform/process-tree.ts";
import { gitEnvironment } from "./environment.ts";
import { gitError } from "./git.ts";
import { coppiceDir, type Repo } from "./repo.ts";

export type LockingOptions = Pick<RunOptions, "cwd" | "env" | "input"> & {
  /** The full names of the refs that it may change. */
  refs?: string[];
  /** The git folder of the checkout whose index or HEAD it may change. */
  gitDir?: string;
  /** If wt dies, how long the next command lets this git go on before asking it to end. */
  patienceMs?: number;
  /** It may ask for a passphrase, so it keeps the terminal, and with it wt's process group. */
  mayPrompt?: boolean;
};

/** `locks` are those that it may take, and that nobody held when it started. */
type Note = { locks: string[]; patienceMs: number };

/** Deleting a ref locks `packed-refs`, which commands that run side by side must wait for. */
export const PATIENT = ["-c", "core.packedRefsTimeout=10000"];

const SHARED_LOCKS = ["packed-refs.lock", "packed-refs.new", "reftable/tables.list.lock", "config.lock"];
const CHECKOUT_LOCKS = ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE", "REBASE_HEAD", "CHERRY_PICK_HEAD", "MERGE_MSG"];
/** Git takes a lock within this time of a line in its trace, and lets go of it within this time unless it is stuck. */
const MOMENT_MS = 1000;

/** As `git`, for a command that takes locks. It runs in the repository's root unless `cwd` is given. */
export async function lockingGit(repo: Repo, args: string[], options: LockingOptions = {}): Promise<string> {
  const result = await tryLockingGit(repo, args, options);
  if (result.code !== 0) throw gitError(args, result);
  return result.stdout.replace(/\n$/, "");
}

/** As `tryGit`, for a command that takes locks. */
export async function tryLockingGit(repo: Repo, args: string[], options: LockingOptions = {}): Promise<RunResult> {
  await settleOrphanedGits(repo);
  const folder = coppiceDir(repo, "gits", ownedName());
  try {
    mkdirSync(folder, { recursive: true });
    const locks = locksOf(repo, options).filter((lock) => !existsSync(lock));
    writeFileSync(join(folder, "note"), JSON.stringify({ locks, patienceMs: options.patienceMs ?? 3000 } as Note));
    const child = start(folder, args, { cwd: repo.root, ...options });
    try {
      writeFileSync(join(folder, "process"), JSON.stringify(inspectProcess(child.pid)));
    } finally {
      await child.exited;
    }
    if (child.signalCode) await clearLocks(folder, locks);
    const read = (name: string): string => readRaw(join(folder, name)) ?? "";
    const stderr = read("stderr").replace(/\0+$/, "");
    return { code: await child.exited, stdout: read("stdout"), stderr, timedOut: false };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Returns once no git of a dead wt runs in the repository, or holds a lock there. Call it before judging what one did. */
export async function settleOrphanedGits(repo: Repo): Promise<void> {
  const orphans = listFolder(coppiceDir(repo, "gits")).filter(isOrphaned);
  if (orphans.length === 0) return;
  using _lock = await acquireLock(coppiceDir(repo, "locks", "gits"), 600_000);
  for (const name of orphans) {
    const folder = coppiceDir(repo, "gits", name);
    const note = readNote<Note>(join(folder, "note"));
    if (note) {
      await waitOrEnd(folder, note.patienceMs);
      await clearLocks(folder, note.locks);
    }
    rmSync(folder, { recursive: true, force: true });
  }
}

function locksOf({ commonDir }: Repo, { refs = [], gitDir }: LockingOptions): string[] {
  return [
    ...[...SHARED_LOCKS, ...refs.map((ref) => `${ref}.lock`)].map((name) => join(commonDir, name)),
    ...(gitDir ? CHECKOUT_LOCKS.map((name) => join(gitDir, `${name}.lock`)) : []),
  ];
}

function start(folder: string, args: string[], { cwd, env, input, mayPrompt }: LockingOptions): Bun.Subprocess {
  writeFileSync(join(folder, "stdin"), input ?? "");
  // Room set aside, so that git can still say that the disk is full.
  writeFileSync(join(folder, "stderr"), Buffer.alloc(4096));
  const open = (name: string, flags: string): number => openSync(join(folder, name), flags);
  const stdio: [number, number, number] = [open("stdin", "r"), open("stdout", "w"), open("stderr", "r+")];
  const own = {
    ...gitEnvironment(cwd ?? "/"),
    GIT_TRACE2_EVENT: join(folder, "trace"),
    [TREE_VARIABLE]: basename(folder),
  };
  try {
    return Bun.spawn(["git", ...args], { cwd, env: childEnvironment({ ...own, ...env }), stdio, detached: !mayPrompt });
  } finally {
    for (const descriptor of stdio) closeSync(descriptor);
  }
}

async function waitOrEnd(folder: string, patienceMs: number): Promise<void> {
  const git = readNote<ProcessIdentity>(join(folder, "process"));
  // If wt died before it noted the process, the trace says when git is done, and the mark finds it.
  const isRunning = (): boolean => (git ? isAlive(git) : !hasExited(folder));
  const deadline = Date.now() + (git || existsSync(join(folder, "trace")) ? patienceMs : MOMENT_MS);
  while (isRunning() && Date.now() < deadline) await Bun.sleep(10);
  if (!hasExited(folder)) await endProcessTree({ pid: 0, started: "", ...git, mark: basename(folder) });
}

/** A lock was a dead git's if that git never exited, the lock appeared while it ran, and nobody lets go of it. */
async function clearLocks(folder: string, locks: string[]): Promise<void> {
  const lastSeen = statSync(join(folder, "trace"), { throwIfNoEntry: false })?.mtimeMs;
  if (lastSeen === undefined || hasExited(folder)) return;
  const suspects = locks
    .map((lock) => ({ lock, born: bornAt(lock) }))
    .filter(({ born }) => born <= lastSeen + MOMENT_MS);
  if (suspects.length > 0) await Bun.sleep(MOMENT_MS);
  for (const { lock, born } of suspects) if (bornAt(lock) === born) rmSync(lock, { force: true });
}

/** The gits that it started write to the same trace, under other ids. */
function hasExited(folder: string): boolean {
  const trace = readRaw(join(folder, "trace")) ?? "";
  const id = /"sid":"[^"]*"/.exec(trace)?.[0];
  return id !== undefined && trace.includes(`{"event":"atexit",${id}`);
}

/** A file may stand where a lock's folder would be: another branch, or reftable's placeholder. */
function bornAt(path: string): number {
  const stats = existsSync(path) && statSync(path, { throwIfNoEntry: false });
  return stats ? stats.birthtimeMs || stats.mtimeMs : Number.POSITIVE_INFINITY;
}
