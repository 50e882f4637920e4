// Creating, renaming, updating, removing and restoring take several steps. Each holds its task's lock and leaves a note while it runs.
// A note whose lock is free belongs to a command that died, and `recovery.ts` finishes or undoes that change.

import { rmSync } from "node:fs";
import { coppiceDir, type Repo } from "../git/repo.ts";
import { listFolder, readNote, writeAtomic } from "../platform/files.ts";
import { acquireLock } from "../platform/lock.ts";
import { fileNameFor } from "../platform/paths.ts";
import type { ProcessIdentity } from "../platform/process-identity.ts";
import { isAlive, thisProcess } from "../platform/process-identity.ts";

/**
 * `newBranch` is the branch that this very call makes, and so the only one it may delete. `task` is the id of the
 * record, which was `planned` before or else is new. A `grouped` one is made with others, all or none.
 */
export type PendingCreate = {
  change: "create";
  path: string;
  newBranch: string | null;
  commit: string;
  task?: string;
  planned?: boolean;
  /** Its record is that of a removed task, which is coming back from another machine. */
  returning?: boolean;
  grouped?: boolean;
  /** The note stays until its maker has removed the task again. */
  rehearsal?: boolean;
};
export type PendingRemove = { change: "remove"; id: string };
export type PendingRestore = {
  change: "restore";
  id: string;
  name: string;
  path: string;
  branch: string | null;
  gitDir: string;
};
/** `task` is its id. `branch` is null when the branch keeps its name. */
export type PendingRename = {
  change: "rename";
  task: string;
  name: string;
  from: string;
  path: string;
  branch: { from: string; to: string } | null;
};
/** A merge, rebase or fast-forward of the checkout whose git folder is `worktree`, below the common one. */
export type PendingUpdate = {
  change: "update";
  worktree: string;
  task: string | null;
  branch: string | null;
  head: string;
  incoming: string;
  replayed: string[];
  mergeHead?: string;
  staysOpen: boolean;
  /** Files that had uncommitted changes before, and whether a merge or rebase was open: an undo leaves these alone. */
  spared: string[];
  wasOpen: boolean;
};
/** An undo or a redo. The log of the task's checkpoints says where it was going. */
export type PendingUndo = { change: "undo"; task: string };
export type Pending = PendingUndo | PendingUpdate | PendingRename | PendingCreate | PendingRemove | PendingRestore;

const DYING_MS = 3000;

export function notePending(repo: Repo, name: string, pending: Pending): void {
  writeAtomic(notePath(repo, name), JSON.stringify({ ...pending, by: thisProcess() }), { durable: false });
}

export function clearPending(repo: Repo, name: string): void {
  rmSync(notePath(repo, name), { force: true });
}

/**
 * The note of a task whose lock the caller holds. A dying process loses its locks a moment before it is seen to have
 * ended, and until then its gits would not count as orphans. One that lives on has failed, and left the note behind.
 */
export async function readAbandoned(repo: Repo, name: string): Promise<Pending | null> {
  const pending = noteOf(repo, name);
  const deadline = Date.now() + DYING_MS;
  while (pending?.by && pending.by.pid !== process.pid && isAlive(pending.by) && Date.now() < deadline)
    await Bun.sleep(5);
  return pending;
}

/** While this holds the worktree may be half checked out, so what git says of it means nothing. */
export function isBeingMade(repo: Repo, name: string): boolean {
  const { change, by } = noteOf(repo, name) ?? {};
  return (change === "create" || change === "restore") && by !== undefined && isAlive(by);
}

/** Its maker is still using it, though without its lock. */
export function isBeingRehearsed(repo: Repo, name: string): boolean {
  const note = noteOf(repo, name);
  return note?.change === "create" && !!note.rehearsal && note.by !== undefined && isAlive(note.by);
}

export function pendingNames(repo: Repo): string[] {
  return listFolder(coppiceDir(repo, "pending")).flatMap((file) =>
    file.endsWith(".json") ? [decodeURIComponent(file.slice(0, -5))] : [],
  );
}

/** The task that is being restored or renamed to this name. Its note goes by its old one. */
export function claimantOf(repo: Repo, name: string): string | undefined {
  return pendingNames(repo).find((other) => {
    const note = other === name ? null : noteOf(repo, other);
    return (note?.change === "restore" || note?.change === "rename") && note.name === name;
  });
}

export function taskLockPath(repo: Repo, name: string): string {
  return coppiceDir(repo, "locks", `task-${fileNameFor(name)}`);
}

/** Git fails when it reads another worktree's half-made folder, so these are added and taken away one at a time. */
export function lockWorktrees(repo: Repo): Promise<Disposable> {
  return acquireLock(coppiceDir(repo, "locks", "worktrees"));
}

function noteOf(repo: Repo, name: string): (Pending & { by?: ProcessIdentity }) | null {
  return readNote(notePath(repo, name));
}

function notePath(repo: Repo, name: string): string {
  return coppiceDir(repo, "pending", `${fileNameFor(name)}.json`);
}
