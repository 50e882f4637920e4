// A task's checkpoints are one folder in its worktree's git folder, so they are removed, restored and dropped with it.
//   log.json    which checkpoint belongs to which turn, and what `--redo` brings back
//   contents/   checkpoints, and the bytes that they name, each under its SHA-256
//   id          names the refs that keep their commits from `git gc`
//   cache/      what makes the next checkpoint quick; it can be deleted
// Nothing uncommitted enters the repository's objects, so no push can publish it and no `git gc` can take it.

import { join } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { existsSync, readFileSync } from "../../platform/lazy-fs.ts";
import { acquireLock } from "../../platform/lock.ts";

/** As much of a task as a hook knows. `branch` counts only unless `followsHead`. */
export type CheckpointSite = {
  repo: Repo;
  path: string;
  gitDir: string;
  branch: string | null;
  followsHead: boolean;
  fork: string | null;
};

/** `mode` is a file's permissions. A link's content is its target. */
export type SavedFile = { content: string; mode: number | "link" };

/** Git's mode, object and stage. The mode 0 takes the path out of the index. */
export type IndexEntry = [mode: string, object: string, stage: number];

/**
 * A worktree, as its differences from a commit. Each path is a string of bytes, one character for each, since a
 * name need not be UTF-8. A path that ends in a slash stands for all below it.
 */
export type Checkpoint = {
  /** Null on a branch that has no commit yet. */
  head: string | null;
  /** True for the task's own branch, whatever its name; null for a detached HEAD. */
  checkedOut: true | string | null;
  /** Where the task's own branch is, and where it left its base. */
  tip: string | null;
  fork: string | null;
  /** Where the index differs from `head`. */
  staged: [path: string, entries: IndexEntry[]][];
  /** A git pack of the blobs that only the index holds. */
  pack: string | null;
  /** Marked with `git add -N`, unless the index has them otherwise. */
  intended: [path: string, mode: string][];
  /** The content that holds its `Flags`. */
  flags: string;
  /** Where the files differ from the index, or git would not notice if they did. Null is a file that is not there. */
  files: [path: string, file: SavedFile | null][];
  /** From the git folder: a merge or rebase that is open, and the patterns of a sparse checkout. */
  gitFiles: [name: string, file: SavedFile][];
  /** Too large, unreadable, or a repository of their own. */
  leftOut: string[];
  /** The content that lists the names of the ignored files that were there. */
  ignored: string;
  /** In a set: the checkpoints that the other members had at that moment, by their ids. */
  others?: Record<string, string>;
};

export type Flags = { skipWorktree: string[]; assumeUnchanged: string[] };

/** `undone` is the keys of the turns whose work that state lacks. */
type State = { checkpoint: string; undone: string[] };

export type Destination = State & { kind: "undo" | "redo" };

/** `before` stays null if it could not be taken. A `late` `after` was taken some time after the turn's end. */
export type Marks = {
  key: string;
  session: string;
  at: string;
  before: string | null;
  after: string | null;
  late?: boolean;
  undone: string[];
};

export type Log = {
  /** Oldest first. */
  turns: Marks[];
  /** What undo and redo have replaced. The last is the next to come back. `turns` is how many there were then. */
  replaced: (State & { turns: number })[];
  undone: string[];
  /** Where an undo or redo that stopped half way was going. */
  unfinished: Destination | null;
};

export function checkpointsPath({ gitDir }: Pick<CheckpointSite, "gitDir">, ...parts: string[]): string {
  return join(gitDir, "coppice/checkpoints", ...parts);
}

/** Whoever writes to the folder holds this. */
export function lockCheckpoints(site: CheckpointSite, timeoutMs?: number): Promise<Disposable> {
  return acquireLock(checkpointsPath(site, "lock"), timeoutMs);
}

export function readLog(site: Pick<CheckpointSite, "gitDir">): Log {
  const stored = JSON.parse(readRaw(checkpointsPath(site, "log.json")) || "{}");
  return { turns: [], replaced: [], undone: [], unfinished: null, ...stored };
}

export function writeLog(site: CheckpointSite, log: Log, { durable = false } = {}): void {
  writeAtomic(checkpointsPath(site, "log.json"), JSON.stringify(log), { durable });
}

/** Returns its name. A `durable` one is written even if it is there, since that copy may not have reached the disk. */
export function saveContent(site: CheckpointSite, bytes: string | Uint8Array, durable = false): string {
  const name = Bun.SHA256.hash(bytes, "hex");
  const path = checkpointsPath(site, "contents", name);
  if (durable || !existsSync(path)) writeAtomic(path, bytes, { mode: 0o600, durable });
  return name;
}

export function readContent(site: CheckpointSite, name: string): Buffer {
  const path = checkpointsPath(site, "contents", name);
  const bytes = existsSync(path) ? readFileSync(path) : null;
  if (bytes && Bun.SHA256.hash(bytes, "hex") === name) return bytes;
  throw failed("checkpoint-damaged", `A checkpoint is damaged: ${path} is missing or changed.`, "Try another turn.");
}

export function readSaved<Value>(site: CheckpointSite, name: string): Value {
  return JSON.parse(readContent(site, name).toString());
}

/** Whether two checkpoints hold the same work. */
export function isSameState(site: CheckpointSite, a: string, b: string): boolean {
  const work = (name: string): object => ({
    ...readSaved<Checkpoint>(site, name),
    ignored: null,
    pack: null,
    leftOut: null,
    others: null,
  });
  return a === b || Bun.deepEquals(work(a), work(b));
}
