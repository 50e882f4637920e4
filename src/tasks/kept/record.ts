// What removing and restoring a task change in the store.

import type { Repo } from "../../git/repo.ts";
import { newId, readId } from "../../model/ids.ts";
import { recordRepo } from "../../model/repos.ts";
import { moveSessions } from "../../model/sessions.ts";
import type { StoredTask, TaskDetails } from "../../model/tasks.ts";
import {
  blankTask,
  changeTask,
  detailsOf,
  insertTask,
  NO_DETAILS,
  openRecords,
  recordAt,
  retireTask,
  selectTasks,
  storedTask,
} from "../../model/tasks.ts";
import { transaction } from "../../platform/store/store.ts";
import type { PendingRestore } from "../journal.ts";
import { freePortBlock } from "../ports.ts";
import { releaseName, stampWorktree } from "../reconcile.ts";
import type { Task } from "../task.ts";
import type { Kept } from "./shelf.ts";

/** The task's record, as its kept work holds it. */
export function recordToKeep(task: Task): Kept["record"] {
  const parent = openRecords(task.repo.root).find(({ branch }) => branch !== null && branch === task.base)?.id ?? null;
  return { ...detailsOf(task), parent, id: task.id, name: task.name, path: task.path, port: task.port };
}

/** Safe to repeat. */
export function noteRemoved({ record, branchCommit, headCommit }: Kept): void {
  transaction(() => {
    const stored = storedTask(record.id ?? recordAt(record.path)?.id ?? null);
    if (stored?.phase === "open")
      retireTask(stored.id, `from ${record.path}`, { lastHead: branchCommit ?? headCommit });
  });
}

/** Call it once the worktree is back. Safe to repeat. */
export function noteRestored(repo: Repo, kept: Kept, { name, path, branch, gitDir }: PendingRestore): void {
  const ownsBranch = kept.record.ownsBranch || branch !== kept.record.branch;
  transaction(() => {
    recordRepo(repo);
    const stamp = readId(gitDir);
    const stored = stamp === null ? namesakeOf(repo, kept) : storedTask(stamp);
    // In a copy of the repo, the id is the original's. A task that moved away may have come back with it.
    const isTaken = stored?.phase === "open" && stored.path !== path && !!kept.record.move;
    const own = stored?.root === repo.root && !isTaken ? stored : undefined;
    const id = own?.id ?? (stored ? null : stamp) ?? newId();
    releaseName(repo.root, name, id);
    if (!own) insertTask({ ...blankTask(repo.root, name, id), phase: "removed" });
    const { verdict = null, concluded = false } = own ?? {};
    const details = {
      ...NO_DETAILS,
      ...detailsOf(kept.record),
      branch,
      ownsBranch,
      rowFor: null,
      move: null,
      verdict,
      concluded,
    };
    details.base = baseNow(repo, details);
    // Whoever removed it has taken it out of the daemon's hands.
    details.autopilot &&= "off";
    const port = own?.port ?? freePortBlock(kept.record.port);
    changeTask(id, "restored", `to ${path}`, {
      ...details,
      name,
      path,
      port,
      phase: "open",
      stamped: true,
      removed_at: null,
      brief: kept.brief,
    });
    moveSessions(id, path);
    stampWorktree(gitDir, { id, base: details.base });
  });
}

/** The task under it may have been renamed since, or have gone and left its branch's name to another. */
function baseNow(repo: Repo, { base, parent }: TaskDetails): string | null {
  const below = storedTask(parent);
  if (below?.root !== repo.root) return base;
  const isTaken = openRecords(repo.root).some(({ id, branch }) => id !== below.id && branch === below.branch);
  return below.phase === "removed" && (isTaken || below.concluded) ? below.base : below.branch;
}

/** Work that was kept before tasks had ids. The migration gave all the removed tasks of one name a single record. */
function namesakeOf(repo: Repo, { id, record }: Kept): StoredTask | undefined {
  const removedAt = new Date(Number.parseInt(id, 10)).toISOString();
  const clause = "WHERE repo = ? AND name = ? AND phase = 'removed' AND NOT stamped AND removed_at BETWEEN ? AND ?";
  return selectTasks(clause, repo.root, record.name, record.createdAt ?? "", removedAt)[0];
}
