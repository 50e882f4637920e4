import { WtError } from "../../platform/errors.ts";
import { readGitConfig } from "../../platform/git.ts";
import { isWithin } from "../../platform/paths.ts";
import type { Repo } from "../../platform/repo.ts";
import { worktreesFolder } from "../create/create.ts";
import { readStates } from "../status/status.ts";
import { checkRemoval, type RemoveOptions, removeTask } from "./remove.ts";

/** `reason` says why a merged task stays. */
export type Pruned = { name: string; path: string; removed: boolean; reason: string | null; dropped: string[] };

/** Removes the tasks that are merged and clean. A worktree that someone made elsewhere by hand is left alone. */
export async function pruneTasks(
  repo: Repo,
  options: Pick<RemoveOptions, "cwd" | "purge"> & { dryRun: boolean },
): Promise<Pruned[]> {
  const [states, config] = await Promise.all([readStates(repo), readGitConfig(repo.root)]);
  const folder = worktreesFolder(repo, config);
  const results: Pruned[] = [];
  for (const { task, standing } of states) {
    const merged = (standing.merged === "yes" || standing.merged === "squash") && standing.base?.name !== task.branch;
    if (!merged || (task.createdAt === null && !isWithin(task.path, folder))) continue;
    const result: Pruned = { name: task.name, path: task.path, removed: false, reason: null, dropped: [] };
    results.push(result);
    result.reason = (await checkRemoval(task, options))[0]?.reason ?? null;
    if (result.reason || options.dryRun) continue;
    try {
      result.dropped = (await removeTask(task, options)).dropped;
      result.removed = true;
    } catch (error) {
      if (!(error instanceof WtError) || error.details.exit !== "refused") throw error;
      result.reason = error.message;
    }
  }
  return results;
}
