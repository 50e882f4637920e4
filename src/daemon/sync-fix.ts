// Has a task's author resolve what a restack ran into. As for a landing, the base is merged in and left open, since an
// agent's sandbox may not let it rebase.

import { isAncestor } from "../git/git.ts";
import type { LandRequest } from "../landing/route.ts";
import type { Restacked } from "../landing/stacks/restack.ts";
import { newId } from "../model/ids.ts";
import { obstacleToLease } from "../model/leases.ts";
import { briefOf } from "../model/tasks.ts";
import { listSome } from "../platform/text.ts";
import { isOwnAgent } from "../tasks/rules.ts";
import { noteSynced, readCourse } from "../tasks/sync.ts";
import { refreshTask, type Task } from "../tasks/task.ts";
import { unmergedFiles } from "../tasks/update-checkout.ts";
import { authorJob, canBeTold, hasFinished, tellAuthor } from "../workflow/author.ts";
import { hasOpenBaseMerge, openBaseMerge } from "../workflow/base-merge.ts";
import { conflictFault } from "../workflow/faults.ts";
import { concludeBaseMerge } from "../workflow/fix.ts";
import { fixMessage, fixPrompt } from "../workflow/prompts.ts";
import { waitForTasks } from "../workflow/wait.ts";
import { runTree } from "./foreground.ts";

type Watch = Pick<LandRequest, "onProgress"> & { signal: AbortSignal };

/** One turn is asked for each time. A merge that an earlier run left open is taken up again. */
export async function restackWithFix(task: Task, attempt: () => Promise<Restacked>, watch: Watch): Promise<Restacked> {
  const isLeftOpen = hasOpenBaseMerge(task) && !obstacleToLease(task, "write") && !isOwnAgent(task);
  const met = isLeftOpen ? null : await attempt();
  if (met && met.outcome !== "conflict") return met;
  const { name } = task;
  if (met && (!canBeTold(task) || isOwnAgent(task)))
    return {
      ...met,
      reason: `${conflictsOf(met)}, and has no other agent to fix that. Resolve it with: wt sync ${name}`,
    };

  const { base } = await readCourse(task);
  await openBaseMerge(task, base);
  // A merge may be clean where replaying each commit was not.
  await concludeBaseMerge(task);
  const conflicts = await unmergedFiles(task.path);
  const failure = hasOpenBaseMerge(task)
    ? await ask(task, conflictsOf({ name, base: base.name, conflicts }), watch)
    : null;
  const { head, start } = await readCourse(refreshTask(task), base);
  const isIn = start === null && (await isAncestor(task.repo.root, base.commit, head));
  const result = { name, base: base.name, method: "merge" as const, commit: head, remarks: [] };
  if (failure !== null || (met && !isIn)) {
    const reason = `"${name}" has not taken in ${base.name}: ${failure ?? "its agent gave up the merge"}. See: wt read ${name}`;
    return { ...result, outcome: "conflict", updated: false, conflicts, reason };
  }
  // The base has moved again since the merge was opened.
  if (!isIn) return attempt();
  noteSynced(task, base);
  return { ...result, outcome: "synced", updated: true, conflicts: [], reason: null };
}

/** Returns why the merge is not concluded. */
async function ask(task: Task, summary: string, { signal, onProgress }: Watch): Promise<string | null> {
  onProgress?.(`${summary}; asking its agent`);
  const faults = [conflictFault(summary)];
  const text = { job: fixPrompt(briefOf(task), faults), agent: fixMessage(faults) };
  const job = await tellAuthor(task, text, `sync:${task.id}:${newId()}`);
  if (job) await runTree(job, null, { signal, log: () => {} });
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
