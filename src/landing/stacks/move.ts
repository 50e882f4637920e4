// Moves a task's own commits to another base. The record comes first: from then on the task knows which commits are
// its own, so after a conflict, an abort or a kill, `wt sync` finishes the move.

import { isAncestor, mergeBase } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import { locate, mainCheckout } from "../../git/repo.ts";
import { takeLease } from "../../model/leases.ts";
import { failed, refused, usage } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { listSome } from "../../platform/text.ts";
import { baseBranch, baseTips } from "../../tasks/base.ts";
import { findBase } from "../../tasks/create/start-point.ts";
import { ownStart } from "../../tasks/stack.ts";
import { above, readParents } from "../../tasks/stacks/shape.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import { readCourse, requireAtRest, type Taken, takeInBase } from "../../tasks/sync.ts";
import { listTasks, type Task, updateTask } from "../../tasks/task.ts";
import { pullOf, updatePull } from "../pull-request/record.ts";
import { recordBase } from "./lift.ts";

/** The base that `wt new --base` would take this name for. Throws unless the task can lie on it. */
export async function checkedBase(task: Task, name: string): Promise<string> {
  const { repo } = task;
  const caller = locate(process.cwd());
  const from = (caller?.repo.root === repo.root && caller.worktree) || mainCheckout(repo);
  const { base, refs } = await findBase(repo, from, { base: name, fetch: true });
  const tasks = listTasks(repo);
  if ((await baseTips(repo, refs, base)).length === 0) {
    const known = [...tasks, ...refs.values()].map((each) => each.name);
    throw failed(
      "no-ref",
      `There is no base "${name}".`,
      didYouMean(name, known, "See the branches with: git branch --all"),
    );
  }
  const holder = tasks.find(({ branch }) => branch !== null && branch === baseBranch(repo, refs, base));
  if (holder?.id === task.id && base !== task.base)
    throw usage("bad-value", `"${task.name}" cannot be its own base.`, "Name another task or branch.");
  if (holder && above(readParents(repo, refs), task.name).includes(holder.name)) {
    const next = `Move that one off it first: wt set ${holder.name} --base <ref>`;
    throw usage("bad-value", `"${holder.name}" lies on "${task.name}", so it cannot be its base.`, next);
  }
  return base;
}

/** A conflict stays open, as after `wt sync`. If it throws, nothing has changed. */
export async function moveToBase(task: Task, base: string): Promise<Taken> {
  const { repo, name } = task;
  using _lease = takeLease(task, "write", "wt set");
  await requireAtRest(task);
  const fork = await firstOwn(task);
  const pull = pullOf(task);
  const moved = recordBase(task, { base, fork, landedParent: null });
  let taken: Taken;
  try {
    taken = await takeInBase(moved, await readCourse(moved), "rebase", { expectsDrop: true });
  } catch (error) {
    const { base: old, fork: forked, parent, landedParent, verdict } = task;
    transaction(() => {
      updateTask(task, { base: old, fork: forked, parent, landedParent, verdict });
      if (pull) updatePull(task, { ...pull, owesBase: pull.owesBase });
    });
    throw error;
  }
  const children = listSome(above(readParents(repo, await readRefs(repo)), name));
  if (children && taken.synced.updated) taken.remarks.push(`To bring along ${children}: wt sync ${name} --stack`);
  if (pull) taken.remarks.push(`To move #${pull.number} too: wt pr ${name}`);
  return taken;
}

/** One commit must part all that is other people's from the task's own. */
async function firstOwn(task: Task): Promise<string | null> {
  const { root } = task.repo;
  const standing = await readStanding(task, await readRefs(task.repo));
  const { tip, base, start } = standing;
  const shared = start && start.why !== "reverted" && tip && base && (await mergeBase(root, tip.commit, base.commit));
  if (shared && !(await isAncestor(root, shared, start.commit))) {
    const cause = `"${task.name}" holds both an old and a newer history of ${base.name}.`;
    throw refused("tangled", cause, `First run: wt sync ${task.name}`);
  }
  return ownStart(task, standing);
}
