import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { branchInTheWay, localBranch, readRefs } from "../../git/refs.ts";
import { checkoutOf, type Repo } from "../../git/repo.ts";
import { memberLabel } from "../../model/sets.ts";
import { type StoredTask, storedTaskNamed } from "../../model/tasks.ts";
import { failed, refused } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { repeatSetup, type SetupOptions } from "../create/prepare.ts";
import { clearPending, notePending, type PendingRestore } from "../journal.ts";
import { BRANCH_PREFIX, checkedName, normalizeName } from "../name.ts";
import { lockTask } from "../recovery.ts";
import { inRepo } from "../set.ts";
import { followParents } from "../stack.ts";
import { findTask, requireTask, type Task } from "../task.ts";
import { finishRestore, freeGitDir } from "./put-back.ts";
import { damageError, dropKept, isDamaged, isRemovalOf, type Kept, keptIds, listKept, readKept } from "./shelf.ts";

/** The ids of the kept work with this id, or of every removal of this name, newest first. Some may be damaged. */
export function findKept(repo: Repo, nameOrId: string): [string, ...string[]] {
  const all = listKept(repo);
  const names = [nameOrId, normalizeName(nameOrId)];
  const whole = all.flatMap(({ id, record }) => (id === nameOrId || names.includes(record.name) ? [id] : []));
  const damaged = keptIds(repo).filter(
    (id) => (id === nameOrId || names.some((name) => isRemovalOf(id, name))) && isDamaged(repo, id),
  );
  const [newest, ...older] = [...whole, ...damaged].sort().reverse();
  if (newest) return [newest, ...older];
  const known = all.map(({ record }) => record.name);
  throw failed(
    "not-kept",
    `Nothing is kept under "${nameOrId}".`,
    didYouMean(nameOrId, known, "See what is kept with: wt restore"),
  );
}

function requireKept(repo: Repo, nameOrId: string): Kept {
  const [id] = findKept(repo, nameOrId);
  const kept = readKept(repo, id);
  if (!kept) throw damageError(repo, id);
  return kept;
}

/** `dropped` are the folders that were not kept, and that its set-up has not made again. */
export type Restored = { task: Task; dropped: string[]; remarks: string[] };

/** Brings a removed task back exactly, under its own name or as `newName`, and sets it up again. It replaces nothing. */
export async function restoreTask(
  repo: Repo,
  nameOrId: string,
  newName?: string,
  options: SetupOptions = {},
): Promise<Restored> {
  const back = await bringBack(repo, nameOrId, newName);
  const { task, remarks } = back.task.missing
    ? { task: back.task, remarks: [] }
    : await repeatSetup(back.task, options);
  return {
    task,
    dropped: back.dropped.filter((folder) => !existsSync(join(task.path, folder))),
    remarks: [...back.remarks, ...remarks],
  };
}

async function bringBack(repo: Repo, nameOrId: string, newName?: string): Promise<Restored> {
  const { id, record } = requireKept(repo, nameOrId);
  const name = newName === undefined ? record.name : checkedName(newName);
  using _lock = await lockTask(repo, record.name);
  using _newLock = name === record.name ? null : await lockTask(repo, name);
  const kept = requireKept(repo, id);
  const target = await planRestore(repo, kept, name, nameOrId);
  notePending(repo, record.name, target);
  const failure = await finishRestore(repo, target);
  await followParents(repo);
  clearPending(repo, record.name);
  if (failure) throw failure;
  const peer = record.move && (record.move.peer ?? "your own machine");
  const remarks = peer
    ? [`This is a copy of "${record.name}" from a move. Any work on it on ${peer} is not in it.`]
    : [];
  return { task: requireTask(repo, name), dropped: kept.dropped, remarks };
}

/** Each of several is judged before the first comes back, so a refusal restores none. */
export async function requireAllRestorable(
  wanted: { repo: Repo; typed: string; member?: StoredTask }[],
  newName?: string,
): Promise<void> {
  const names = new Set<string>();
  for (const { repo, typed, member } of wanted.length > 1 ? wanted : []) {
    const kept = requireKept(repo, typed);
    const name = newName === undefined ? kept.record.name : checkedName(newName);
    await inRepo(member ? memberLabel(member) : null, () => planRestore(repo, kept, name, member?.name ?? typed));
    if (names.has(`${repo.root}/${name}`))
      throw refused(
        "in-the-way",
        `Two of these are named "${name}".`,
        `Restore one under another name: wt restore ${kept.id} --as <name>`,
      );
    names.add(`${repo.root}/${name}`);
  }
}

/** The kept work of the task with this id, if there is any. Throws if it could not come back under its own name. */
export async function restorableWork(repo: Repo, task: string): Promise<Kept | undefined> {
  const kept = listKept(repo).find(({ record }) => record.id === task);
  if (kept) await planRestore(repo, kept, kept.record.name, kept.id);
  return kept;
}

/** Throws if anything is in the way. `nameOrId` is for the advice. */
async function planRestore(repo: Repo, kept: Kept, name: string, nameOrId: string): Promise<PendingRestore> {
  const { id, record } = kept;
  const renamed = name !== record.name;

  const path = renamed ? join(dirname(record.path), name) : record.path;
  const branch = renamed && record.branch ? BRANCH_PREFIX + name : record.branch;
  const target: PendingRestore = {
    change: "restore",
    id,
    name,
    path,
    branch,
    gitDir: freeGitDir(repo, renamed ? name : basename(kept.gitDir)),
  };

  const obstacle = await findObstacle(repo, kept, target);
  if (obstacle) {
    throw refused(
      "in-the-way",
      `Cannot restore "${record.name}": ${obstacle}.`,
      `Restore it under another name: wt restore ${nameOrId} --as <name>`,
    );
  }
  return target;
}

/** Deletes kept work for good. */
export async function purgeKept(repo: Repo, id: string): Promise<void> {
  const kept = readKept(repo, id);
  using _lock = kept && (await lockTask(repo, kept.record.name));
  await dropKept(repo, id);
}

async function findObstacle(repo: Repo, kept: Kept, { name, path, branch }: PendingRestore): Promise<string | null> {
  if (storedTaskNamed(repo.root, name)?.phase === "planned") return `a task named "${name}" is planned`;
  if (findTask(repo, name)) return `a task named "${name}" exists`;
  if (listFolder(path).length > 0) return `${path} exists`;
  const refs = await readRefs(repo);
  const clash = branch !== null && branchInTheWay(refs, branch);
  if (clash) return `git cannot have ${branch} beside the branch ${clash}`;
  const current = localBranch(refs, branch);
  if (!current || branch === null) return null;
  if (current.commit !== kept.branchCommit) return `the branch ${branch} now points at another commit`;
  const holder = kept.checkoutBranch === kept.record.branch && checkoutOf(repo, branch);
  return holder ? `${branch} is checked out in ${holder}` : null;
}
