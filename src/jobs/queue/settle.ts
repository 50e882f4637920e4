// The end of a job, with all that must follow from it in the same transaction.
import { transaction } from "../../platform/store/store.ts";
import { setTaskState, trackedTask } from "../../workflow/goals/tracked.ts";
import { advanceTree } from "../delegation/advance.ts";
import { dispatchDelegations } from "../delegation/dispatch.ts";
import type { Delegation } from "../result/schema.ts";
import type { Job } from "./job.ts";
import type { JobChanges } from "./records.ts";
import { transition } from "./transitions.ts";

export type Ending = "succeed" | "fail" | "block" | "cancel";

export function settle(job: Job, ending: Ending, changes: JobChanges, delegations: Delegation[] = []): Job {
  return transaction(() => {
    const reason = changes.error?.message ?? changes.result?.summary ?? "";
    const settled = transition(job, ending, reason, { error: null, not_before: null, ...changes });
    if (ending === "succeed" && delegations.length > 0) dispatchDelegations(settled, delegations);
    if (ending !== "succeed") blockTask(settled, reason);
    advanceTree(settled);
    return settled;
  });
}

/** A delegation's failure is for its failure policy to judge, and a job that never started has harmed no task. */
function blockTask(job: Job, reason: string): void {
  if (job.task === null || job.action !== "implement" || job.parent_job_id !== null) return;
  if (trackedTask(job.repo, job.task)?.state !== "implementing") return;
  setTaskState(job.repo, job.task, "blocked", `${job.id} ${job.state}: ${reason}`);
}
