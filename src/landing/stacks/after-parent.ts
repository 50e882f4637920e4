// Where a task goes when its parent came before it in the same queue: after that one into its base, or nowhere yet.

import { readRefs } from "../../git/refs.ts";
import { refused } from "../../platform/errors.ts";
import { parentName, readParents, under } from "../../tasks/stacks/shape.ts";
import { refreshTask, requireTask, type Task } from "../../tasks/task.ts";
import type { LandingReport } from "../report.ts";
import type { LandRequest, Route } from "../route.ts";
import { footingAfter, liftChildren } from "./lift.ts";

/** What became of the tasks before it, by name. */
export type Earlier = Map<string, Pick<LandingReport, "outcome" | "base" | "set">>;

/** `base` is where a dry run would have taken it. */
type Placed = { task: Task; remarks: string[]; base?: string | null };
type Held = { outcome: "pending"; base: string | null; reasons: string[] };

export async function afterParent(
  task: Task,
  earlier: Earlier,
  route: Route,
  request: LandRequest,
): Promise<Placed | Held> {
  const asItIs = { task, remarks: [] };
  if (earlier.size === 0) return asItIs;
  const refs = await readRefs(task.repo);
  const name = parentName(task, refs);
  const before = name === null ? undefined : earlier.get(name);
  if (name === null || !before) return asItIs;
  if (!["landed", "empty", "ready"].includes(before.outcome)) {
    const reason = `it is based on ${name}, which ${request.dryRun ? "would not land" : "has not landed"}`;
    return { outcome: "pending", base: task.base, reasons: [reason] };
  }
  const parent = requireTask(task.repo, name);
  if (request.dryRun) {
    const below = under(readParents(task.repo, refs), task.name);
    const beyond = below.findIndex((other) => !earlier.has(other));
    const lowest = requireTask(task.repo, below.at(beyond < 0 ? -1 : beyond - 1) ?? name);
    if (route.name === "pull-request") return { ...asItIs, base: before.base };
    return { task: { ...task, ...(await footingAfter(task, parent, lowest.base)) }, remarks: [] };
  }
  // A merged pull request's children are moved by its route, GitHub's side first.
  if (route.name === "pull-request" && before.outcome === "landed") return asItIs;
  const remarks = await liftChildren(parent);
  return { task: refreshTask(task), remarks };
}

/** The same for a member of a set in another repo, where the queue has been only by way of earlier sets. */
export async function memberAfterParent(
  member: Task,
  earlier: Earlier,
  route: Route,
  request: LandRequest,
): Promise<Task> {
  const there = [...earlier.values()].flatMap(({ set = [] }) => set.filter(({ repo }) => repo === member.root));
  const placed = await afterParent(member, new Map(there.map((report) => [report.name, report])), route, request);
  if ("reasons" in placed) throw refused("parent", `${placed.reasons.join("; ")}.`, "Land that first.");
  return placed.task;
}
