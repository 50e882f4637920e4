// Gives a task another name. The branch is renamed first and then the folder. Until the folder has moved a failure puts
// the branch back, and from then on the renaming is only ever finished.

import { existsSync, lstatSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { resolveCommit } from "../git/git.ts";
import { linkWorktree } from "../git/links.ts";
import { lockingGit, settleOrphanedGits } from "../git/locking.ts";
import { inProgress, openOperation } from "../git/operation.ts";
import { branchInTheWay, localBranch, readRefs } from "../git/refs.ts";
import { followedBy, splitRemoteName } from "../git/remotes.ts";
import type { Repo } from "../git/repo.ts";
import { linkedWorktrees, linkOf, mainCheckout } from "../git/repo.ts";
import { repointSubmodules } from "../git/submodules.ts";
import { readId } from "../model/ids.ts";
import { moveSessions, sessionsOf } from "../model/sessions.ts";
import type { StoredTask } from "../model/tasks.ts";
import { changeTask, editTask, storedTask, storedTaskNamed } from "../model/tasks.ts";
import { refused, type WtError } from "../platform/errors.ts";
import { isWithin } from "../platform/paths.ts";
import { transaction } from "../platform/store/store.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { runtimeOf } from "../runtimes/runtimes.ts";
import { askUntracked } from "./fetch.ts";
import { hideFromGit } from "./hide.ts";
import type { PendingRename } from "./journal.ts";
import { clearPending, lockWorktrees, notePending } from "./journal.ts";
import { BRANCH_PREFIX } from "./name.ts";
import { releaseName } from "./reconcile.ts";
import type { Task } from "./task.ts";
import { findTask, listTasks, refreshTask, requireFolder, updateTask } from "./task.ts";
import { lockCheckout } from "./update-checkout.ts";

/** Throws unless the task can take the name. Hold the locks of both names. */
export async function planRename(task: Task, name: string): Promise<PendingRename> {
  const { repo, branch } = task;
  requireFolder(task);
  const inTheWay = (reason: string, next = "Choose another name."): WtError =>
    refused("in-the-way", `Cannot rename "${task.name}": ${reason}.`, next);
  if (findTask(repo, name) || storedTaskNamed(repo.root, name)?.phase === "planned")
    throw inTheWay(`a task named "${name}" exists`);
  const path = join(dirname(task.path), name);
  if (path !== task.path && lstatSync(path, { throwIfNoEntry: false })) throw inTheWay(`${path} exists`);
  const others = linkedWorktrees(repo).filter(({ gitDir }) => gitDir !== task.gitDir);
  if (others.some((other) => other.path === path)) throw inTheWay(`git has another worktree at ${path}`);
  const nested = others.find((other) => isWithin(other.path, task.path));
  if (nested) throw inTheWay(`it holds the worktree ${nested.path}`, "Move that one first.");
  if (task.path === mainCheckout(repo)) throw inTheWay("it is the main checkout", "Move it with git.");
  if (existsSync(join(task.gitDir, "locked"))) throw inTheWay("git has it locked", "Run git worktree unlock on it.");
  const operation = openOperation(task);
  if (operation) throw inTheWay(inProgress(operation), "Finish or abort it first.");

  const refs = await readRefs(repo);
  const isPushed =
    [...refs].some(
      ([full, ref]) => full.startsWith("refs/remotes/") && splitRemoteName(refs.remotes, ref.name).branch === branch,
    ) ||
    !!localBranch(refs, branch)?.upstream ||
    (branch !== null && !!(followedBy(refs.remotes, branch) ?? (await askUntracked(repo, refs, branch))));
  const to = BRANCH_PREFIX + name;
  const follows = branch !== null && branch !== to && task.ownsBranch && localBranch(refs, branch) && !isPushed;
  const taken = follows && (localBranch(refs, to)?.name ?? branchInTheWay(refs, to));
  if (taken) throw inTheWay(`the branch ${taken} exists`);
  return {
    change: "rename",
    task: task.id,
    name,
    from: task.path,
    path,
    branch: follows ? { from: branch, to } : null,
  };
}

export async function renameTask(task: Task, plan: PendingRename): Promise<Task> {
  const { repo, name } = task;
  using _checkout = await lockCheckout(repo, task);
  notePending(repo, name, plan);
  try {
    using _lock = await lockWorktrees(repo);
    if (plan.branch) await moveBranch(repo, plan.branch.from, plan.branch.to, task.gitDir);
    renameSync(plan.from, plan.path);
  } finally {
    await settleRename(repo, plan);
    clearPending(repo, name);
  }
  return refreshTask(task);
}

/** Finishes a renaming whose folder has moved, and undoes any other. True when the task is renamed. Safe to repeat. */
export async function settleRename(
  repo: Repo,
  { task: id, name, from, path, branch }: PendingRename,
): Promise<boolean> {
  await settleOrphanedGits(repo);
  const [gitDir, stored] = [linkOf(path), storedTask(id)];
  if (!stored || gitDir === null || readId(gitDir) !== id) {
    const isRenamed = branch && !(await resolveCommit(repo.root, `refs/heads/${branch.from}`));
    if (isRenamed) await moveBranch(repo, branch.to, branch.from, linkOf(from) ?? undefined);
    return false;
  }
  linkWorktree(repo, path, gitDir);
  await repointSubmodules(gitDir, { path: from, gitDir }, { path, gitDir });
  hideFromGit(repo, path);
  for (const { runtime, id: session } of conversationsIn(stored, from))
    runtimeOf(runtime).transcript?.move?.(session, from, path);
  const stacked = listTasks(repo).filter(({ base }) => base === branch?.from);
  transaction(() => {
    releaseName(repo.root, name, id);
    changeTask(id, "renamed", `from ${stored.name}`, {
      name,
      path,
      ...(branch && { branch: branch.to, followsHead: false, ownsBranch: true }),
    });
    moveSessions(id, path);
    for (const child of stacked) updateTask(child, { base: branch?.to });
  });
  return true;
}

async function moveBranch(repo: Repo, from: string, to: string, gitDir?: string): Promise<void> {
  await lockingGit(repo, ["branch", "--move", "--", from, to], {
    refs: [`refs/heads/${from}`, `refs/heads/${to}`],
    gitDir,
  });
}

/** Those that an agent keeps by the folder that they were held in. */
function conversationsIn(task: StoredTask, folder: string): { runtime: AgentName; id: string }[] {
  const { agent, launch } = task;
  const launched =
    agent &&
    agent !== "none" &&
    launch &&
    runtimeOf(agent).interactive.findSession(folder, new Date(launch.at), launch.session);
  if (launched && launch) editTask(task.id, { launch: { ...launch, session: launched } });
  return [
    ...(launched ? [{ runtime: agent, id: launched }] : []),
    ...sessionsOf(task).filter(({ home }) => home === folder),
  ];
}
