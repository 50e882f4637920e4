// The one way to remove a task: gather, judge, shelve.
import { refused } from "../../platform/errors.ts";
import { baseUpstream, fetchBranch } from "../base.ts";
import { shelve } from "../kept/keep.ts";
import { dropExpired, dropKept, type KeptSummary, summarizeKept } from "../kept/shelf.ts";
import { stowPostponed } from "../kept/slim.ts";
import { lockTask } from "../recovery.ts";
import { closeRow } from "../row.ts";
import { requireTask, type Task } from "../task.ts";
import { type InspectOptions, inspectTask } from "./inspect.ts";
import { type Obstacle, removalObstacles } from "./verdict.ts";

export type RemoveOptions = InspectOptions & {
  /** Keep nothing. */
  purge?: boolean;
};

export type Removed = {
  name: string;
  path: string;
  branch: string | null;
  branch_deleted: boolean;
  /** Regenerable folders that were not kept. */
  dropped: string[];
  /** Null after `--purge`. */
  kept: KeptSummary | null;
  /** Why its row is still open, if it is. */
  remarks: string[];
};

/** What would stop a removal now. Changes nothing. */
export async function checkRemoval(task: Task, options: InspectOptions = {}): Promise<Obstacle[]> {
  return removalObstacles((await inspectTask(task, options)).facts, options);
}

/** Throws a refusal (exit 3) that names every obstacle. Its row is closed last. */
export async function removeTask(
  { repo, name }: Pick<Task, "repo" | "name">,
  options: RemoveOptions = {},
): Promise<Removed> {
  using _lock = await lockTask(repo, name);
  const task = requireTask(repo, name);
  let inspection = await inspectTask(task, options);
  let obstacles = removalObstacles(inspection.facts, options);
  let offline: string[] = [];
  const upstream = baseUpstream(repo, inspection.refs, task.base);
  if (upstream && obstacles.length > 0 && obstacles.every(({ code }) => code === "unmerged")) {
    // The merge may have happened on the remote since the last fetch.
    offline = await fetchBranch(repo, upstream);
    inspection = await inspectTask(task, options);
    obstacles = removalObstacles(inspection.facts, options);
  }
  const [first] = obstacles;
  if (first) {
    const reasons = obstacles.map(({ reason }) => reason).join("; ");
    throw refused(first.code, [`Kept "${name}": ${reasons}.`, ...offline].join(" "), first.next);
  }

  const { kept, contents } = inspection;
  await dropExpired(repo);
  await shelve(repo, kept, contents);
  if (options.purge) await dropKept(repo, kept.id);
  const remarks = await closeRow(task);
  stowPostponed(repo, name);
  return {
    name,
    path: task.path,
    branch: task.branch,
    branch_deleted: kept.deletesBranch,
    dropped: kept.dropped,
    kept: options.purge ? null : summarizeKept(repo, kept),
    remarks,
  };
}
