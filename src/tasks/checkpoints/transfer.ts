// Carries a task's exact state, its turns and their checkpoints to another repository, as a folder of plain files.
// The commits travel apart, by git.

import { constants, copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { exportTurns, importTurns, type TurnRow } from "../../model/turns.ts";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import type { Task } from "../task.ts";
import { capture } from "./capture.ts";
import { readable } from "./paths.ts";
import { pinCommits, pinnedCommits } from "./pins.ts";
import { prepareRestore, type Rewound } from "./restore.ts";
import { type Checkpoint, checkpointsPath, type Log, lockCheckpoints, readLog, readSaved, writeLog } from "./store.ts";

type Manifest = { state: string; log: Log; turns: TurnRow[]; commits: string[] };

/** `commits` must be in the other repository before the import. `leftOut` is what the present state lacks. */
export type Exported = { state: string; commits: string[]; leftOut: string[] };

/**
 * Fills `folder`. The present state is taken whatever the size of its files; ignored files, nested repositories and
 * the inside of submodules are no part of it. Two exports have the same `state` only if nothing has changed between.
 */
export async function exportCheckpoints(task: Task, folder: string): Promise<Exported> {
  using _lock = await lockCheckpoints(task);
  const state = await capture(task, { durable: true, unlimited: true });
  const log = readLog(task);
  const commits = await pinnedCommits(task);
  copyContents(checkpointsPath(task), folder);
  const manifest: Manifest = { state, log, turns: exportTurns(task), commits };
  writeAtomic(join(folder, "manifest.json"), JSON.stringify(manifest), { mode: 0o600 });
  return { state, commits, leftOut: readSaved<Checkpoint>(task, state).leftOut.map(readable) };
}

/**
 * Gives the task the exported turns and checkpoints in place of its own, and makes its HEAD, branch, index and files
 * those of the exported state. It is safe to repeat. The caller holds the task's write lease. `within` spares a
 * scan of the worktree, where nothing but these paths can differ from HEAD.
 */
export async function importCheckpoints(task: Task, folder: string, within?: string[]): Promise<Rewound> {
  const { state, log, turns, commits }: Manifest = JSON.parse(readRaw(join(folder, "manifest.json")) ?? "");
  using _lock = await lockCheckpoints(task);
  copyContents(folder, checkpointsPath(task));
  await pinCommits(task, commits);
  const takenAt = Date.now();
  const from = await capture(task, { durable: true, unlimited: true, within });
  using restoration = await prepareRestore(task, { from, to: state }, takenAt);
  writeLog(task, log, { durable: true });
  importTurns(task, turns);
  return await restoration.apply();
}

function copyContents(from: string, to: string): void {
  mkdirSync(join(to, "contents"), { recursive: true, mode: 0o700 });
  for (const name of listFolder(join(from, "contents")).filter((name) => !name.startsWith(".")))
    copyFileSync(join(from, "contents", name), join(to, "contents", name), constants.COPYFILE_FICLONE);
}
