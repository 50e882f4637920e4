// Sends a task back to its author, a bounded number of times.

import { enqueue } from "../jobs/queue/enqueue.ts";
import type { Job } from "../jobs/queue/job.ts";
import { jobWithKey } from "../jobs/queue/records.ts";
import { forgetChecks } from "../landing/gate/seen-checks.ts";
import type { RouteName } from "../landing/settings.ts";
import { counted } from "../platform/text.ts";
import { briefOf, type Task } from "../tasks/task.ts";
import { baseOn, openBaseMerge } from "./base-merge.ts";
import type { Fault } from "./faults.ts";
import type { TrackedTask } from "./goals/tracked.ts";
import { fixPrompt } from "./prompts.ts";
import { implementRequests } from "./work.ts";

export type Progress = Pick<TrackedTask, "state" | "note">;

export async function askForFix(
  task: Task,
  tracked: TrackedTask,
  faults: Fault[],
  { route, limit }: { route: RouteName; limit: number },
): Promise<Progress> {
  const reasons = faults.map(({ summary }) => summary).join("; ");
  const requests = implementRequests(task);
  const last = requests.at(-1);
  const rounds = fixRounds(requests);
  if (!last || rounds >= limit)
    return { state: "blocked", note: `${reasons}, after ${counted(rounds, "fix", "fixes")}` };

  const base = faults.some(({ needsBase }) => needsBase) && (await baseOn(route, task));
  if (base) await openBaseMerge(task, base);
  // If the agent finds nothing to change, a check that failed by chance gets another run.
  forgetChecks(task);
  const job = enqueue({
    repo: tracked.repo,
    agent: tracked.owner ?? last.agent,
    action: "implement",
    task: task.name,
    pull_request: tracked.pull_request,
    prompt: fixPrompt(briefOf(task), faults),
    key: fixKey(last),
  });
  if (job.error) return { state: "blocked", note: `${job.id} ${job.state}: ${job.error.message}` };
  return { state: "changes_requested", note: `${reasons} (fix ${rounds + 1} of ${limit})` };
}

/** How many fixes have followed the last implement job that a person or a goal asked for. */
function fixRounds(requests: Job[]): number {
  const isFix = (job: Job, before: Job | undefined): boolean => !!before && jobWithKey(fixKey(before))?.id === job.id;
  return requests.length - 1 - requests.findLastIndex((job, index) => !isFix(job, requests[index - 1]));
}

function fixKey(after: Job): string {
  return `fix:${after.id}`;
}
