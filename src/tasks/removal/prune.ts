import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { WtError } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { lockTask } from "../recovery.ts";
import { pushedChildren } from "../stack.ts";
import { managedTasks } from "../stacks/members.ts";
import { hasBegun } from "../status/history.ts";
import { isMerged } from "../status/standing.ts";
import { readStates } from "../status/status.ts";
import { refreshTask, type Task } from "../task.ts";
import { checkRemoval, type Removed, type RemoveOptions, removeTask } from "./remove.ts";
import type { Obstacle } from "./verdict.ts";

/** `reason` says why a merged task stays. */
export type Pruned = { name: string; path: string; removed: boolean; reason: string | null; dropped: string[] };

/** Removes the tasks that are merged and clean. A worktree that someone made elsewhere by hand is left alone. */
export async function pruneTasks(
  repo: Repo,
  options: Pick<RemoveOptions, "cwd" | "purge"> & { dryRun: boolean },
): Promise<Pruned[]> {
  const [states, refs] = await Promise.all([readStates(repo, await managedTasks(repo)), readRefs(repo)]);
  const results: Pruned[] = [];
  for (const state of states) {
    const { task, standing } = state;
    if (!isMerged(standing) || standing.base?.name === task.branch) continue;
    try {
      const [obstacle] = await checkRemoval(task, options).catch(() => checkAtRest(task, options));
      const stacked = listSome(pushedChildren(task, refs).map(({ name }) => name));
      const needed = stacked ? `it is the base of ${stacked}` : null;
      const reason = obstacle?.reason ?? needed ?? ((await hasBegun(state)) ? null : "it has not begun");
      const removed = reason || options.dryRun ? null : await removeTask(task, options);
      results.push(outcome(task, reason, removed));
    } catch (error) {
      // Another command changed or removed this task meanwhile; the rest can still go.
      if (!(error instanceof WtError) || error.details.code === "read-only") throw error;
      results.push(outcome(task, error.message, null));
    }
  }
  return results;
}

/** Git fails in a worktree that another command is making, moving or removing. */
async function checkAtRest(task: Task, options: RemoveOptions): Promise<Obstacle[]> {
  using _lock = await lockTask(task.repo, task.name);
  return await checkRemoval(refreshTask(task), options);
}

function outcome({ name, path }: Task, reason: string | null, removed: Removed | null): Pruned {
  return { name, path, removed: removed !== null, reason, dropped: removed?.dropped ?? [] };
}
