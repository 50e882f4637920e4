// The one way to remove a task: gather, judge, shelve.

import { obstacleToLease, takeLease } from "../../model/leases.ts";
import { refused } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { fetchBase } from "../fetch.ts";
import { shelve } from "../kept/keep.ts";
import { dropExpired, dropKept, type KeptSummary, summarizeKept } from "../kept/shelf.ts";
import { discard, tidyShelf } from "../kept/tidy.ts";
import { lockTask } from "../recovery.ts";
import { closeRow, findRow } from "../row.ts";
import { inMember } from "../set.ts";
import { releaseChildren } from "../stack.ts";
import { refreshTask, type Task } from "../task.ts";
import { lockCheckout } from "../update-checkout.ts";
import type { Inspection } from "./inspect.ts";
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
  /** Which tasks have a new base, and why its row is still open, if it is. */
  remarks: string[];
};

/** What would stop a removal now. Changes nothing. */
export async function checkRemoval(task: Task, options: InspectOptions = {}): Promise<Obstacle[]> {
  return removalObstacles((await inspectTask(task, options)).facts, options);
}

/** Throws a refusal (exit 3) that names every obstacle. Its row is closed last. */
export async function removeTask(named: Task, options: RemoveOptions = {}): Promise<Removed> {
  const { repo, name } = named;
  using _lock = await lockTask(repo, name);
  const task = refreshTask(named);
  // The row must bear its present name, to be found once the task has gone.
  if (task.hasRow) await findRow(task).catch(() => {});
  // Where there is a holder, the verdict names it along with every other obstacle.
  using lease = transaction(() => (obstacleToLease(task, "write") ? null : takeLease(task, "write", "wt rm")));
  using _checkout = lease && (await lockCheckout(repo, task));
  const { kept, contents, standing } = await requireRemovable(task, options);
  const remove = (path: string): void => discard(repo, path);
  await dropExpired(repo, remove);
  const moved = await releaseChildren(task, standing, kept.deletesBranch);
  await shelve(repo, kept, contents);
  if (options.purge) await dropKept(repo, kept.id, remove);
  const remarks = [...moved, ...(await closeRow(task))];
  if (task.missing)
    remarks.push(
      `Its folder was not found at ${task.path}, so only its commits and index are kept. If you moved it, restore the task and run wt list in there.`,
    );
  await tidyShelf(repo, name);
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

/** Throws the refusal that a removal would meet now. */
export async function requireRemovable(task: Task, options: InspectOptions): Promise<Inspection> {
  let inspection = await inspectTask(task, options);
  let obstacles = removalObstacles(inspection.facts, options);
  // The merge may have happened on the remote since the last fetch.
  const mayHaveLanded = obstacles.length > 0 && obstacles.every(({ code }) => code === "unmerged");
  const offline = mayHaveLanded ? await fetchBase(task.repo, inspection.refs, task.base) : null;
  if (offline) {
    inspection = await inspectTask(task, options);
    obstacles = removalObstacles(inspection.facts, options);
  }
  const [first] = obstacles;
  if (!first) return inspection;
  const reasons = obstacles.map(({ reason }) => reason).join("; ");
  throw refused(first.code, [`Kept "${task.name}": ${reasons}.`, ...(offline ?? [])].join(" "), first.next);
}

/** Each of several is judged before the first goes, so a refusal removes none. */
export async function requireAllRemovable(tasks: Task[], options: RemoveOptions): Promise<void> {
  for (const task of tasks.length > 1 ? tasks : []) await inMember(task, () => requireRemovable(task, options));
}

/** For the members of a set. The named one goes last, so that the same command can finish after a kill. */
export async function* removeEach(
  named: Task,
  members: Task[],
  options: RemoveOptions,
): AsyncGenerator<{ task: Task; removed: Removed }> {
  for (const task of [...members.filter(({ id }) => id !== named.id), named])
    yield { task, removed: await inMember(task, () => removeTask(task, options)) };
}
