// Kept work. A removed task is one folder, `<common dir>/coppice/kept/<id>`, that holds
//   manifest.json   its record and commits
//   git/            git's private folder for the worktree: HEAD, index, a rebase in progress, submodules
//   tree/           the worktree itself, less what git or a package manager can make again
//   slimmed         the tracked files left out of tree/, separated by NUL
// and the refs under `refs/coppice/kept/<id>/`, which keep its commits and staged content from `git gc`.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { git } from "../../git/git.ts";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import type { TaskRecord } from "../../model/tasks.ts";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { taskSettings } from "../settings.ts";

const DAY_MS = 86_400_000;

export type Kept = {
  format: 1;
  /** The time of removal in epoch milliseconds, a dash and the name. */
  id: string;
  record: TaskRecord;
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
};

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

/** Where a worktree on another file system waits while it is copied to or from the shelf. */
export function transitPath(worktree: string, id: string): string {
  return join(dirname(worktree), `.coppice-${id}`);
}

export function keptRef(id: string, name = ""): string {
  return `refs/coppice/kept/${id}/${name}`;
}

export function writeKept(repo: Repo, kept: Kept): void {
  writeAtomic(keptPath(repo, kept.id, "manifest.json"), JSON.stringify(kept), { mode: 0o600 });
}

export function readKept(repo: Repo, id: string): Kept | null {
  return JSON.parse(readRaw(keptPath(repo, id, "manifest.json")) || "null");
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

/** The manifest goes first, so that half-dropped work is never offered for restoring. */
export async function dropKept(repo: Repo, id: string): Promise<void> {
  rmSync(keptPath(repo, id, "manifest.json"), { force: true });
  const commands = await git(repo.root, ["for-each-ref", "--format=delete %(refname)", keptRef(id)]);
  if (commands) await git(repo.root, ["update-ref", "--stdin"], { input: `${commands}\n` });
  removeTree(keptPath(repo, id));
}

export async function dropExpired(repo: Repo): Promise<void> {
  // The minute's grace spares a removal that another process has just begun.
  const oldest = Date.now() - Math.max(taskSettings().keep_days * DAY_MS, 60_000);
  for (const id of keptIds(repo)) if (removedAt(id) < oldest) await dropKept(repo, id);
}

function keptIds(repo: Repo): string[] {
  return listFolder(coppiceDir(repo, "kept"))
    .filter((id) => /^\d+-/.test(id))
    .sort()
    .reverse();
}

function removedAt(id: string): number {
  return Number.parseInt(id, 10);
}
