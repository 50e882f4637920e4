// Every way a job's state can change. A change and its event are one transaction.
import { failed } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { isActive, type Job, type JobState } from "./job.ts";
import { type JobChanges, recordEvent, requireJob, updateJob } from "./records.ts";

type Rule = { from: JobState[]; to: JobState; event: string };

export const TRANSITIONS = {
  start: { from: ["queued"], to: "running", event: "running" },
  succeed: { from: ["running"], to: "succeeded", event: "succeeded" },
  fail: { from: ["running"], to: "failed", event: "failed" },
  block: { from: ["queued", "running"], to: "blocked", event: "blocked" },
  cancel: { from: ["queued", "running"], to: "cancelled", event: "cancelled" },
  /** Its worker died or was stopped. */
  requeue: { from: ["running"], to: "queued", event: "requeued" },
  defer: { from: ["running"], to: "queued", event: "rate_limited" },
  retry: { from: ["failed", "blocked", "cancelled"], to: "queued", event: "retried" },
  /** Its own turn went well, but what it delegated did not; and back, when that is retried. */
  "block-parent": { from: ["succeeded"], to: "blocked", event: "delegation_blocked" },
  "unblock-parent": { from: ["blocked"], to: "succeeded", event: "delegation_unblocked" },
} satisfies Record<string, Rule>;

type Transition = keyof typeof TRANSITIONS;

/** Judges by the stored state, not by the copy in hand. Throws when the table does not allow the change. */
export function transition(job: Job, name: Transition, message: string, changes: JobChanges = {}): Job {
  const { from, to, event }: Rule = TRANSITIONS[name];
  return transaction(() => {
    const current = requireJob(job.id);
    if (!from.includes(current.state)) {
      throw failed(
        "wrong-state",
        `Cannot ${name} ${job.id}: it is ${current.state}, not ${from.join(" or ")}.`,
        `See it with: wt job show ${job.id}`,
      );
    }
    recordEvent(job, event, message);
    if (isActive({ state: to })) return updateJob(job, { ...changes, state: to, finished_at: null, followed_up: true });
    const settles = isActive(current) ? { finished_at: new Date().toISOString() } : {};
    return updateJob(job, { ...changes, ...settles, state: to, followed_up: false });
  });
}

/** Starts a new attempt with a clean slate. What the earlier ones cost stays on the job. */
export function requeueForRetry(job: Job, reason: string): Job {
  const attempt = job.attempt + 1;
  const cleared = { result: null, error: null, head: null, commit: null, started_at: null, temporary_worker: null };
  const held = (job.delegation?.deps.length ?? 0) > 0;
  return transition(job, "retry", `attempt ${attempt}, ${reason}`, { ...cleared, attempt, held });
}
