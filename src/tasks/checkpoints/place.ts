// Moves files into a worktree and deletes others, touching only what a checkpoint holds, and following no link.

import {
  type BigIntStats,
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { failed, systemCode } from "../../platform/errors.ts";
import { inspector, onDisk, parentsOf, readable, statsAt } from "./paths.ts";
import type { SavedFile } from "./store.ts";

/** A file as it was saved, or else as git checks it out. */
export type FileVersion = SavedFile | { mode: string; blob: string };

/** `known` is every file that the present checkpoint holds. */
export type FilePlan = {
  writes: Map<string, FileVersion>;
  deletions: string[];
  spared: string[];
  known: Map<string, FileVersion>;
};

/** `left_alone` may still differ from the checkpoint: too large, ignored, or changed just now. */
export type Placed = { restored: string[]; deleted: string[]; left_alone: string[] };

/** `staging` holds the files to write. One that has changed since `takenAt` is in no checkpoint, and stays. */
export function placeFiles(top: string, staging: string, plan: FilePlan, takenAt: number): Placed {
  const restored: string[] = [];
  const deleted: string[] = [];
  const spared = new Set(plan.spared);
  const isSaved = (path: string, stats: BigIntStats): boolean => plan.known.has(path) && stats.ctimeMs <= takenAt;
  const inspect = inspector(top);
  for (const path of plan.deletions) {
    const stats = inspect(path);
    if (stats && !isSaved(path, stats)) spared.add(path);
    else if (stats) {
      rmSync(onDisk(top, path));
      deleted.push(path);
    }
  }
  for (const folder of [...new Set(deleted.flatMap(parentsOf))].sort().reverse())
    if (join(top, readable(folder)) !== process.cwd()) removeIfEmpty(top, folder);

  for (const [path, version] of plan.writes) {
    const isFree = makeRoom(top, path);
    const [present, fresh] = [isFree ? statsAt(top, path) : undefined, statsAt(staging, path)];
    if (!fresh) throw failed("git-failed", `git did not check out ${readable(path)}.`, "Run the command again.");
    // Git knows only whether it can be run. A file that was private stays so.
    if ("blob" in version && present?.isFile() && fresh.isFile()) {
      const shared = Number(present.mode) & 0o066;
      chmodSync(onDisk(staging, path), Number(fresh.mode) & (0o700 | shared | ((shared & 0o044) >> 2)));
    }
    if (present && isSameFile(top, staging, path)) continue;
    if (!isFree || (present && !isSaved(path, present))) spared.add(path);
    else {
      moveFile(staging, top, path);
      restored.push(path);
    }
  }
  const named = (paths: Iterable<string>): string[] => [...paths].sort().map(readable);
  return { restored: named(restored), deleted: named(deleted), left_alone: named(spared) };
}

/** False if a file stands where one of its folders should, or a folder with files in it stands in its own place. */
export function makeRoom(top: string, path: string): boolean {
  for (const parent of parentsOf(path)) {
    const stats = statsAt(top, parent);
    if (!stats) mkdirSync(onDisk(top, parent));
    else if (!stats.isDirectory()) return false;
  }
  return path.endsWith("/") || !statsAt(top, path)?.isDirectory() || removeHollow(top, path);
}

function removeHollow(top: string, folder: string): boolean {
  for (const name of readdirSync(onDisk(top, folder), "latin1"))
    if (statsAt(top, `${folder}/${name}`)?.isDirectory()) removeHollow(top, `${folder}/${name}`);
  return removeIfEmpty(top, folder);
}

function removeIfEmpty(top: string, folder: string): boolean {
  try {
    rmdirSync(onDisk(top, folder));
    return true;
  } catch {
    return false;
  }
}

function isSameFile(top: string, staging: string, path: string): boolean {
  const [present, fresh] = [statsAt(top, path), statsAt(staging, path)];
  if (!fresh || present?.mode !== fresh.mode || present.size !== fresh.size) return false;
  const read = (file: Buffer): Buffer => (fresh.isFile() ? readFileSync(file) : readlinkSync(file, "buffer"));
  return read(onDisk(top, path)).equals(read(onDisk(staging, path)));
}

export function moveFile(staging: string, top: string, path: string): void {
  const [source, target] = [onDisk(staging, path), onDisk(top, path)];
  try {
    renameSync(source, target);
  } catch (error) {
    if (systemCode(error) !== "EXDEV") throw error;
    const partial = onDisk(top, [...parentsOf(path).slice(-1), ".coppice.partial"].join("/"));
    rmSync(partial, { force: true });
    if (statsAt(staging, path)?.isFile()) copyFileSync(source, partial);
    else symlinkSync(readlinkSync(source, "buffer"), partial);
    renameSync(partial, target);
  }
}
