// Kept work. A removed task is one folder, `<common dir>/coppice/kept/<id>`, that holds
//   manifest.json   its record and commits
//   git/            git's private folder for the worktree: HEAD, index, a rebase in progress, submodules
//   tree/           the worktree itself, less what git or a package manager can make again
//   slimmed         the tracked files left out of tree/, separated by NUL
//   unstowed        until tree/ has been slimmed: the files that had uncommitted changes
//   reflog          the log of the branch that was deleted
//   lfs/            links to the Git LFS content that only this task may have
// and the refs under `refs/coppice/kept/<id>/`, which keep from `git gc` every object that git/ names.
import { existsSync, renameSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as v from "valibot";
import { git } from "../../git/git.ts";
import { lockingGit, PATIENT } from "../../git/locking.ts";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import type { TaskRecord } from "../../model/tasks.ts";
import { failed, type WtError } from "../../platform/errors.ts";
import { listFolder, readNote, writeAtomic } from "../../platform/files.ts";
import { removePartialCopies, removeTree } from "../../platform/folders.ts";
import { isWithin } from "../../platform/paths.ts";
import { strayPins } from "../checkpoints/pins.ts";
import { pendingNames } from "../journal.ts";
import { taskSettings } from "../settings.ts";

const DAY_MS = 86_400_000;
const DROPPING = "dropping.json";

export type Kept = {
  format: 1;
  /** The time of removal in epoch milliseconds, a dash and the name. */
  id: string;
  /** Work that was kept before tasks had ids has none. */
  record: Omit<TaskRecord, "id"> & { id?: string };
  brief: string;
  gitDir: string;
  /** Null when the task had no branch, or the branch was gone. */
  branchCommit: string | null;
  deletesBranch: boolean;
  /** The branch's git settings, such as its upstream. */
  branchConfig: [key: string, value: string][];
  /** What was checked out; null when HEAD was detached. */
  checkoutBranch: string | null;
  headCommit: string | null;
  /** The folder had been deleted by hand. */
  missing: boolean;
  dirty: number;
  /** Regenerable folders that were not kept. */
  dropped: string[];
  /** What the slimmed files were made under. The first release did not note it, and pinned less. */
  umask?: number;
};

/** The fields without which kept work can be neither listed nor restored. */
const Manifest = v.object({
  format: v.literal(1),
  record: v.object({ name: v.string(), path: v.string(), branch: v.nullable(v.string()) }),
  brief: v.string(),
  gitDir: v.string(),
  branchCommit: v.nullable(v.string()),
  branchConfig: v.array(v.tuple([v.string(), v.string()])),
  checkoutBranch: v.nullable(v.string()),
  headCommit: v.nullable(v.string()),
  dropped: v.array(v.string()),
});

/** Kept work as `--json` prints it. */
export type KeptSummary = {
  id: string;
  name: string;
  repo: string;
  branch: string | null;
  commit: string | null;
  dirty: number;
  dropped: string[];
  removed_at: string;
  expires_at: string;
};

export function keptPath(repo: Repo, id: string, ...parts: string[]): string {
  return coppiceDir(repo, "kept", id, ...parts);
}

/** Where a worktree on another file system is kept until it has been copied to the shelf, and on its way back. */
export function transitPath(worktree: string, id: string): string {
  return join(dirname(worktree), `.coppice-${id}`);
}

/** Where the worktree is now. Null before it has moved to the shelf, and after it has left. */
export function keptTree(repo: Repo, { id, record }: Kept): string | null {
  return [keptPath(repo, id, "tree"), transitPath(record.path, id)].find((path) => existsSync(path)) ?? null;
}

export function keptId(name: string, time = Date.now()): string {
  return `${time}-${name.replace(/[^\w-]/g, "-")}`;
}

export function keptRef(id: string, name = ""): string {
  return `refs/coppice/kept/${id}/${name}`;
}

export function writeKept(repo: Repo, kept: Kept): void {
  writeAtomic(keptPath(repo, kept.id, "manifest.json"), JSON.stringify(kept), { mode: 0o600 });
}

/** Null when the manifest is absent or damaged. In a repository that has moved, its paths have moved too. */
export function readKept(repo: Repo, id: string, file = "manifest.json"): Kept | null {
  const kept = readNote<Kept>(keptPath(repo, id, file));
  if (!kept || !v.is(Manifest, kept as unknown)) return null;
  const { gitDir, record } = kept;
  const rootThen = resolve(gitDir, "../..", relative(repo.commonDir, repo.root));
  // A worktree beside the repository has moved with it if its old place is gone.
  const top = existsSync(dirname(record.path)) ? rootThen : dirname(rootThen);
  const path = isWithin(record.path, top) ? resolve(repo.root, relative(rootThen, record.path)) : record.path;
  return { ...kept, id, gitDir: join(repo.commonDir, "worktrees", basename(gitDir)), record: { ...record, path } };
}

/** Kept work whose manifest cannot be read. Its files stay until it is purged or expires. */
export function isDamaged(repo: Repo, id: string): boolean {
  const has = (name: string): boolean => existsSync(keptPath(repo, id, name));
  return (has("git") || has("tree")) && !has(DROPPING) && !readKept(repo, id);
}

export function damagedIds(repo: Repo): string[] {
  return keptIds(repo).filter((id) => isDamaged(repo, id));
}

export function damageError(repo: Repo, id: string): WtError {
  return failed(
    "kept-damaged",
    `${keptPath(repo, id, "manifest.json")} is damaged, so that task cannot be restored.`,
    `Its files are in the folder tree beside it, and its commits under ${keptRef(id)}. Delete it with: wt restore ${id} --purge`,
  );
}

/** Newest first. */
export function listKept(repo: Repo): Kept[] {
  return keptIds(repo).flatMap((id) => (existsSync(keptPath(repo, id, "git")) && readKept(repo, id)) || []);
}

export function summarizeKept(repo: Repo, { id, record, branchCommit, headCommit, dirty, dropped }: Kept): KeptSummary {
  return {
    id,
    name: record.name,
    repo: repo.root,
    branch: record.branch,
    commit: branchCommit ?? headCommit,
    dirty,
    dropped,
    removed_at: new Date(removedAt(id)).toISOString(),
    expires_at: new Date(Math.min(removedAt(id) + taskSettings().keep_days * DAY_MS, 8e15)).toISOString(),
  };
}

/** The manifest is set aside first, so that half-dropped work is never offered. It frees space before it needs any. */
export async function dropKept(repo: Repo, id: string, remove = removeTree): Promise<void> {
  const manifest = keptPath(repo, id, "manifest.json");
  if (existsSync(manifest)) renameSync(manifest, keptPath(repo, id, DROPPING));
  const kept = readKept(repo, id, DROPPING);
  if (kept) {
    const transit = transitPath(kept.record.path, id);
    for (const folder of [transit, stagingPath(transit)]) removeTree(folder);
    removePartialCopies(transit);
  }
  for (const name of listFolder(keptPath(repo, id))) if (name !== DROPPING) remove(keptPath(repo, id, name));
  const [own, stray] = await Promise.all([
    git(repo.root, ["for-each-ref", "--format=%(refname)", keptRef(id)]),
    strayPins(repo),
  ]);
  const refs = [...own.split("\n").filter(Boolean), ...stray];
  if (refs.length > 0) {
    // These refs are Coppice's own, and a hook must not be able to stop a change from being undone.
    const args = ["-c", "core.hooksPath=/dev/null", ...PATIENT, "update-ref", "--stdin"];
    await lockingGit(repo, args, { refs, input: refs.map((ref) => `delete ${ref}\n`).join("") });
  }
  removeTree(keptPath(repo, id));
}

/** Also finishes any drop that was interrupted. What cannot be dropped now is tried again the next time. */
export async function dropExpired(repo: Repo, remove = removeTree): Promise<void> {
  // The minute's grace spares a removal that another process has just begun.
  const oldest = Date.now() - Math.max(taskSettings().keep_days * DAY_MS, 60_000);
  const changing = pendingNames(repo);
  for (const id of keptIds(repo)) {
    if (changing.some((name) => isRemovalOf(id, name))) continue;
    if (removedAt(id) < oldest || existsSync(keptPath(repo, id, DROPPING)))
      await dropKept(repo, id, remove).catch(() => {});
  }
}

export function isRemovalOf(id: string, name: string): boolean {
  return id === keptId(name, removedAt(id));
}

/** Where slimmed files are checked out before they join a kept worktree. */
export function stagingPath(tree: string): string {
  return `${tree}.refill`;
}

/** Newest first. */
export function keptIds(repo: Repo): string[] {
  return listFolder(coppiceDir(repo, "kept"))
    .filter((id) => /^\d+-/.test(id))
    .sort()
    .reverse();
}

function removedAt(id: string): number {
  return Number.parseInt(id, 10);
}
