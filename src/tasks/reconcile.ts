// Joins the worktrees that git knows to the records in the store, by id. Commands also write down what they find:
// they give a worktree its id, follow one that has moved, and give a copy a new id.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { relinkWorktrees } from "../git/relink.ts";
import type { Repo, Worktree } from "../git/repo.ts";
import { linkedWorktrees } from "../git/repo.ts";
import { newId, readId, writeId } from "../model/ids.ts";
import { lookalikesOf, reconcileRepo, recordRepo } from "../model/repos.ts";
import { moveSessions } from "../model/sessions.ts";
import type { StoredTask } from "../model/tasks.ts";
import {
  blankTask,
  changeTask,
  editTask,
  insertTask,
  openRecords,
  retireTask,
  storedTask,
  storedTaskNamed,
} from "../model/tasks.ts";
import { readRaw, writeAtomic } from "../platform/files.ts";
import { mayReconcile, transaction } from "../platform/store/store.ts";
import { pendingNames } from "./journal.ts";
import { BRANCH_PREFIX } from "./name.ts";

/** `stored` is the row as it is, and `record` as it should be. `stamp` is the id in the worktree's git folder. */
type Match = { worktree: Worktree; stamp: string | null; stored: StoredTask | undefined; record: StoredTask };

export function joinRecords(repo: Repo): Pick<Match, "worktree" | "record">[] {
  reconcileRepo(repo);
  let worktrees = linkedWorktrees(repo);
  const lastSeenAt = (gitDir: string): string | null => storedTask(readId(gitDir))?.path ?? null;
  if (worktrees.some(({ missing }) => missing) && mayReconcile() && relinkWorktrees(repo, worktrees, lastSeenAt))
    worktrees = linkedWorktrees(repo);
  const matches = matchAll(repo, worktrees);
  if (!matches.some(isUnsaved) || !mayReconcile()) return matches;
  // A command that adds or takes away a worktree writes the store afterwards, so both are read again under its lock.
  return transaction(() => {
    recordRepo(repo);
    const current = matchAll(repo, linkedWorktrees(repo));
    const changing = pendingNames(repo);
    for (const match of current)
      if (isUnsaved(match) && !changing.includes((match.stored ?? match.record).name)) save(match);
    return current;
  });
}

/** Writes a task's id to its worktree, and its base, so that a task whose record is lost is not aimed at another. */
export function stampWorktree(gitDir: string, { id, base }: Pick<StoredTask, "id" | "base">): void {
  if (!existsSync(gitDir)) return;
  writeAtomic(join(gitDir, "coppice/base"), base ?? "", { durable: false });
  writeId(gitDir, id);
}

/** Before a name goes to another task: a record whose worktree was removed behind `wt`'s back gives it up. */
export function releaseName(root: string, name: string, to: string): void {
  const stale = storedTaskNamed(root, name);
  if (stale?.phase === "open" && stale.id !== to) retireTask(stale.id, "its worktree was removed without wt");
}

function matchAll(repo: Repo, worktrees: Worktree[]): Match[] {
  const records = openRecords(repo.root);
  const unclaimed = new Map(records.map((record) => [record.id, record]));
  const paths = new Set(worktrees.map(({ path }) => path));
  const found = worktrees.flatMap((worktree) => {
    const stamp = readId(worktree.gitDir);
    // One that has been removed since it was listed would pass for a worktree with no id.
    if (stamp === null && !existsSync(worktree.gitDir)) return [];
    const wasHere = ({ stamped, path, branch }: StoredTask): boolean =>
      !stamped && (path === worktree.path || (branch !== null && branch === worktree.branch && !paths.has(path ?? "")));
    const stored = stamp === null ? unclaimed.values().find(wasHere) : unclaimed.get(stamp);
    unclaimed.delete(stored?.id ?? "");
    return { worktree, stamp, stored };
  });
  const taken = new Set(found.map(({ stored }) => stored?.name));
  return found.map(({ worktree, stamp, stored: open }) => {
    const other = open || stamp === null ? undefined : storedTask(stamp);
    const stored = open ?? (other?.root === repo.root && other.phase === "removed" ? other : undefined);
    const name = open?.name ?? freeName(repo, stored?.name ?? basename(worktree.path), taken);
    const known =
      stored ??
      unknownTask(
        repo,
        worktree,
        name,
        other ? null : stamp,
        stamp !== null || lookalikesOf(repo, worktree).length > 0,
      );
    const { branch } = worktree;
    const head = known.followsHead && { branch, ownsBranch: branch === BRANCH_PREFIX + name };
    // A folder that is another repository's is no business of this task's hooks.
    const path = worktree.missing && stored?.path !== worktree.path ? null : worktree.path;
    return { worktree, stamp, stored, record: { ...known, ...head, name, path, phase: "open", stamped: true } };
  });
}

/** Made by hand, or else a task whose rules this store does not know. */
function unknownTask(repo: Repo, worktree: Worktree, name: string, id: string | null, rulesLost: boolean): StoredTask {
  const base =
    (rulesLost && (readRaw(join(worktree.gitDir, "coppice/base")) ?? lookalikesOf(repo, worktree)[0]?.base)) || null;
  return { ...blankTask(repo.root, name, id ?? newId()), followsHead: true, rulesLost, base };
}

function freeName(repo: Repo, wanted: string, taken: Set<string | undefined>): string {
  let name = wanted;
  for (let count = 2; taken.has(name) || storedTaskNamed(repo.root, name)?.phase === "planned"; count++)
    name = `${wanted}-${count}`;
  taken.add(name);
  return name;
}

function isUnsaved({ stamp, stored, record }: Match): boolean {
  return stamp !== record.id || stored?.phase !== "open" || !stored.stamped || stored.path !== record.path;
}

function save({ worktree, stamp, stored, record }: Match): void {
  const { id, root, name, path } = record;
  releaseName(root, name, id);
  const edit = { name, path, phase: "open", stamped: true, removed_at: null } as const;
  if (!stored) insertTask(record);
  if (stored?.phase !== "open") changeTask(id, "found", `in ${worktree.path}`, edit);
  else if (stored.path !== path) changeTask(id, "moved", `to ${worktree.path}`, edit);
  else editTask(id, edit);
  if (path !== null) moveSessions(id, path);
  if (stamp !== id) stampWorktree(worktree.gitDir, record);
}
