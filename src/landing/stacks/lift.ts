// Gives a task another base on record. Its commits stay as they are: where it forked says which of them are its own.

import { readRefs } from "../../git/refs.ts";
import { changeTask } from "../../model/tasks.ts";
import { transaction } from "../../platform/store/store.ts";
import { nowBaseOf, ownStart } from "../../tasks/stack.ts";
import { readParents } from "../../tasks/stacks/shape.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import { listTasks, type Task, updateTask } from "../../tasks/task.ts";
import { updatePull } from "../pull-request/record.ts";

export type Footing = Pick<Task, "base" | "fork" | "landedParent">;

/** Its pull request, if it has one, follows when it is next pushed. */
export function recordBase(task: Task, footing: Footing): Task {
  return transaction(() => {
    updatePull(task, { owesBase: true, stale: true, setback: null });

    return updateTask(task, { ...footing, parent: null, verdict: null });
  });
}

/** Where a task stands once its parent has gone into `base`. */
export async function footingAfter(child: Task, parent: Task, base: string | null): Promise<Footing> {
  const fork = await ownStart(child, await readStanding(child, await readRefs(child.repo)));
  return { base, fork, landedParent: parent.id };
}

/** The children of a task that has landed take its base, whether or not it stays. Returns a remark. */
export async function liftChildren(parent: Task): Promise<string[]> {
  if (!listTasks(parent.repo).some(({ base }) => base?.endsWith(parent.branch ?? ""))) return [];
  const refs = await readRefs(parent.repo);
  const parents = readParents(parent.repo, refs);
  const children = listTasks(parent.repo).filter(({ name }) => parents.get(name) === parent.name);
  for (const child of children) {
    const footing = await footingAfter(child, parent, parent.base);
    transaction(() => {
      recordBase(child, footing);
      changeTask(child.id, "changed", "base");
    });
  }
  return nowBaseOf(parent, children, refs);
}
