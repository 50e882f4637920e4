// Restacks tasks because a person asked, and has a task's author resolve what that runs into. As for a landing, the base
// is merged in and left open, since an agent's sandbox may not let it rebase.

import type { Repo } from "../git/repo.ts";
import type { LandRequest } from "../landing/route.ts";
import { type Restacked, type RestackRequest, restack } from "../landing/stacks/restack.ts";
import { newId } from "../model/ids.ts";
import { obstacleToLease } from "../model/leases.ts";
import { editTask } from "../model/tasks.ts";
import { listSome } from "../platform/text.ts";
import { isOwnAgent } from "../tasks/rules.ts";
import { noteSynced, readCourse } from "../tasks/sync.ts";
import { refreshTask, type Task } from "../tasks/task.ts";
import { unmergedFiles } from "../tasks/update-checkout.ts";
import { authorJob, canBeTold, hasFinished, tellAuthor } from "../workflow/author.ts";
import { hasOpenBaseMerge, openBaseMerge } from "../workflow/base-merge.ts";
import { conflictFault } from "../workflow/faults.ts";
import { concludeBaseMerge } from "../workflow/fix.ts";
import { isAsUnlanded } from "../workflow/unasked.ts";
import { waitForTasks } from "../workflow/wait.ts";
import { tipOf } from "../workflow/work.ts";
import { runTree } from "./foreground.ts";

type Watch = Pick<LandRequest, "onProgress"> & { signal: AbortSignal };

export function restackByHand(
  repo: Repo,
  tasks: Task[],
  { fix, ...request }: Omit<RestackRequest, "around"> & Watch & { fix: boolean },
): AsyncGenerator<Restacked> {
  const around: RestackRequest["around"] = async (task, attempt) => {
    const { verdict } = task;
    const isUnlanded = verdict && isAsUnlanded(task, (await tipOf(task)) ?? "");
    const result = await (fix ? withFix(task, attempt, request) : attempt());
    // A restack does not put right what it was unlanded for, so `wt land --all` must go on leaving it alone.
    if (isUnlanded && result.updated && result.commit)
      editTask(task.id, { verdict: { ...verdict, head: result.commit } });
    return result;
  };
  return restack(repo, tasks, { ...request, around });
}

/** One turn is asked for each time. A merge that an earlier run left open is taken up again. */
async function withFix(task: Task, attempt: () => Promise<Restacked>, watch: Watch): Promise<Restacked> {
  const { name } = task;
  const isLeftOpen = hasOpenBaseMerge(task) && !obstacleToLease(task, "write") && !isOwnAgent(task);
  const met = isLeftOpen ? null : await attempt();
  if (met && met.outcome !== "conflict") return met;
  if (met && (!canBeTold(task) || isOwnAgent(task)))
    return {
      ...met,
      reason: `${conflictsOf(met)}, and has no other agent to fix that. Resolve it with: wt sync ${name}`,
    };

  const { base, head, start } = await readCourse(task);
  await openBaseMerge(task, base, { start });
  // A merge may be clean where replaying each commit was not.
  await concludeBaseMerge(task);
  const open = { name, base: base.name, conflicts: await unmergedFiles(task.path) };
  const failure = hasOpenBaseMerge(task) ? await ask(task, conflictsOf(open), watch) : null;
  if (failure !== null) {
    const reason = `${conflictsOf(open)}, and ${failure}. See: wt read ${name}`;
    return { ...open, outcome: "conflict", method: "merge", updated: false, commit: head, reason, remarks: [] };
  }
  const after = await attempt();
  if (after.outcome !== "level") return after;
  noteSynced(task, (await readCourse(refreshTask(task))).base);
  return { ...after, outcome: "synced", method: "merge", updated: true };
}

/** Returns why the merge is not concluded. */
async function ask(task: Task, summary: string, { signal, onProgress }: Watch): Promise<string | null> {
  onProgress?.(`${summary}; asking its agent`);
  const job = await tellAuthor(task, [conflictFault(summary)], `sync:${task.id}:${newId()}`);
  if (job) await runTree(job, null, { signal });
  const [rest] = await waitForTasks(task.repo, [task.id], { until: "idle", signal });
  signal.throwIfAborted();
  const now = refreshTask(task);
  if (rest?.outcome !== "reached" || !hasFinished(now)) return `its agent did not finish (${rest?.reason})`;
  if (!authorJob(now)) await concludeBaseMerge(now);
  return hasOpenBaseMerge(now) ? "its agent left the merge open" : null;
}

function conflictsOf({ name, base, conflicts }: Pick<Restacked, "name" | "base" | "conflicts">): string {
  return `"${name}" conflicts with ${base} in ${listSome(conflicts)}`;
}
