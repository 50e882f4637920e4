// Sends a task back to its author, a bounded number of times.

import { enqueue } from "../jobs/queue/enqueue.ts";
import type { Job } from "../jobs/queue/job.ts";
import { jobWithKey } from "../jobs/queue/records.ts";
import { forgetChecks } from "../landing/gate/seen-checks.ts";
import type { RouteName } from "../landing/settings.ts";
import type { LoopVerdict } from "../model/tasks.ts";
import { briefOf } from "../model/tasks.ts";
import { counted } from "../platform/text.ts";
import type { Task } from "../tasks/task.ts";
import { baseOn, openBaseMerge } from "./base-merge.ts";
import type { Fault } from "./faults.ts";
import { fixPrompt } from "./prompts.ts";
import { implementRequests, pullNumberOf } from "./work.ts";

export type Progress = Pick<LoopVerdict, "kind" | "reason">;

export async function askForFix(
  task: Task,
  faults: Fault[],
  { route, limit }: { route: RouteName; limit: number },
): Promise<Progress> {
  const reasons = faults.map(({ summary }) => summary).join("; ");
  const requests = implementRequests(task);
  const last = requests.at(-1);
  const rounds = fixRounds(requests);
  if (!last || rounds >= limit)
    return { kind: "blocked", reason: `${reasons}, after ${counted(rounds, "fix", "fixes")}` };

  const base = faults.some(({ needsBase }) => needsBase) && (await baseOn(route, task));
  if (base) await openBaseMerge(task, base);
  // If the agent finds nothing to change, a check that failed by chance gets another run.
  forgetChecks(task);
  const job = enqueue({
    repo: task.repo.root,
    agent: task.owner ?? last.agent,
    action: "implement",
    task_id: task.id,
    pull_request: pullNumberOf(task),
    prompt: fixPrompt(briefOf(task), faults),
    key: fixKey(last),
  });
  if (job.error) return { kind: "blocked", reason: `${job.id} ${job.state}: ${job.error.message}` };
  return { kind: "note", reason: `${reasons} (fix ${rounds + 1} of ${limit})` };
}

/** How many fixes have followed the last implement job that a person or a goal asked for. */
export function fixRounds(requests: Job[]): number {
  const isFix = (job: Job, before: Job | undefined): boolean => !!before && jobWithKey(fixKey(before))?.id === job.id;
  return requests.length - 1 - requests.findLastIndex((job, index) => !isFix(job, requests[index - 1]));
}

function fixKey(after: Job): string {
  return `fix:${after.id}`;
}
