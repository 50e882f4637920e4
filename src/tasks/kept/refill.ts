// Makes kept work whole while it is still on the shelf, where every step is safe to repeat.
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../git/git.ts";
import { type LockingOptions, lockingGit } from "../../git/locking.ts";
import type { Repo } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { moveMissing, removeTree } from "../../platform/folders.ts";
import { relinkFilterKeys } from "../create/checkout.ts";
import { restoreLfsContent } from "./lfs.ts";
import { existingObjects } from "./pin.ts";
import { type Kept, keptPath, stagingPath, writeKept } from "./shelf.ts";
import { usualMode } from "./slim.ts";

/** Returns the kept work with the time of its new checkout. A file that was written after the removal stays. */
export async function refill(repo: Repo, kept: Kept, tree: string): Promise<Kept> {
  const [list, staging] = [keptPath(repo, kept.id, "slimmed"), stagingPath(tree)];
  const gitDir = keptPath(repo, kept.id, "git");
  // A git that ran during the removal has lost its locks with the folder, and could not take them away.
  for (const pattern of ["*.lock", "{logs,refs,reftable}/**/*.lock"])
    for (const lock of new Bun.Glob(pattern).scanSync({ cwd: gitDir, absolute: true })) rmSync(lock, { force: true });
  await restoreLfsContent(repo, kept.id);
  if (kept.umask === undefined) await mendUnpinned(repo, kept.id);
  const input = readRaw(list);
  if (!input) return kept;

  // An edit of the same size, in the second of the index, shows only while the index keeps its time. Git marks such
  // files when it writes the index, but only where it can see them.
  await lockingGit(
    repo,
    ["-c", "core.fsmonitor=false", "update-index", "--force-write-index"],
    onShelf(repo, kept.id, tree),
  );
  // File times come from a coarser clock than this one.
  const from = Date.now() - 20;
  // Git writes elsewhere, so that a file which it left half written is never taken for someone's work.
  removeTree(staging);
  mkdirSync(staging);
  try {
    const settings = ["-c", "checkout.workers=0", "-c", "core.fsmonitor=false"];
    const options = { ...onShelf(repo, kept.id, staging), input, patienceMs: 0 };
    await lockingGit(repo, [...settings, "checkout-index", "--index", "-z", "--stdin"], options);
    if (kept.umask !== undefined && kept.umask !== process.umask()) applyUmask(staging, kept.umask);
    moveMissing(staging, tree);
  } finally {
    removeTree(staging);
  }
  const refilled = { ...kept, record: { ...kept.record, checkout: { from, to: Date.now() + 1 } } };
  writeKept(repo, refilled);
  rmSync(list);
  return refilled;
}

/** How to run git on a kept git folder. */
export function onShelf(repo: Repo, id: string, tree = keptPath(repo, id)): LockingOptions {
  const gitDir = keptPath(repo, id, "git");
  writeAtomic(join(gitDir, "commondir"), `${repo.commonDir}\n`, { durable: false });
  relinkFilterKeys(repo, gitDir);
  return { cwd: tree, gitDir, env: { GIT_DIR: gitDir, GIT_WORK_TREE: tree } };
}

/** The first release pinned neither the empty blob of `git add -N` nor the commits in a worktree's log. */
async function mendUnpinned(repo: Repo, id: string): Promise<void> {
  await git(repo.root, ["hash-object", "-w", "--stdin"], { input: "" });
  const log = keptPath(repo, id, "git/logs/HEAD");
  const entries = (readRaw(log) ?? "").match(/.*\n/g) ?? [];
  const commitsOf = (entry: string): string[] => entry.split(" ", 2).filter((commit) => !/^0+$/.test(commit));
  const present = new Set((await existingObjects(repo, entries.flatMap(commitsOf))).map((object) => object.id));
  const sound = entries.filter((entry) => commitsOf(entry).every((commit) => present.has(commit)));
  if (sound.length < entries.length) writeAtomic(log, sound.join(""));
}

function applyUmask(folder: string, umask: number): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (!stats.isSymbolicLink()) chmodSync(path, usualMode(stats, umask));
    if (stats.isDirectory()) applyUmask(path, umask);
  }
}
