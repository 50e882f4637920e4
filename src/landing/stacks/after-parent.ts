// Where a task goes when its parent came before it in the same queue: after that one into its base, or nowhere yet.

import { readRefs } from "../../git/refs.ts";
import { isInSet } from "../../model/sets.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { readParents, under } from "../../tasks/stacks/shape.ts";
import { isFinished } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import { refreshTask, requireTask, type Task } from "../../tasks/task.ts";
import type { Part } from "../route.ts";
import { footingAfter, liftChildren } from "./lift.ts";

/** `base` is where a dry run would have taken it. */
type Placed = { task: Task; remarks: string[]; base?: string | null };
type Held = { reason: string; next: string | null };

export async function afterParent({ task, route, request }: Part): Promise<Placed | Held> {
  const { earlier, dryRun } = request;
  const asItIs = { task, remarks: [] };
  // A queue is made from one repository's stacks, so it may lack what lies under a set in another.
  const needsParent = request.fromBottom && isInSet(task);
  if (!earlier?.size && !needsParent) return asItIs;
  const names = under(readParents(task.repo, await readRefs(task.repo)), task.name);
  const below = names.map((name) => requireTask(task.repo, name));
  const [parent] = below;
  if (!parent) return asItIs;
  const before = earlier?.get(parent.id);
  if (!before) {
    if (!needsParent || (await isFinished(await readState(parent)))) return asItIs;
    const next = `Land that first: ${shellLine(["wt", "land", parent.name, "-r", task.repo.root])}`;
    return { reason: `it is based on ${parent.name}, which is not part of this landing`, next };
  }
  if (!["landed", "empty", "ready"].includes(before.outcome))
    return {
      reason: `it is based on ${parent.name}, which ${dryRun ? "would not land" : "has not landed"}`,
      next: null,
    };
  if (dryRun) {
    const beyond = below.findIndex(({ id }) => !earlier?.has(id));
    const lowest = below.at(beyond < 0 ? -1 : beyond - 1) ?? parent;
    if (route.name === "pull-request") return { ...asItIs, base: before.base };
    return { task: { ...task, ...(await footingAfter(task, parent, lowest.base)) }, remarks: [] };
  }
  // A merged pull request's children are moved by its route, GitHub's side first.
  if (route.name === "pull-request" && before.outcome === "landed") return asItIs;
  const remarks = await liftChildren(parent);
  return { task: refreshTask(task), remarks };
}
