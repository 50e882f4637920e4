import type { LoggedEvent } from "../../model/events.ts";
import { appendEvent, eventsAfter } from "../../model/events.ts";
import type { Job } from "./job.ts";

/** `type` is the state that a job moved to, or a word for something else that happened, such as `committed`. */
export type JobEvent = Pick<LoggedEvent, "id" | "at" | "type" | "message">;

export function recordEvent({ repo, task_id, number }: Job, type: string, message: string): void {
  appendEvent({ repo, task: task_id, job: number, type, message });
}

/** Oldest first. */
export function eventsOf(job: Job): JobEvent[] {
  return eventsAfter(0, { job: job.number }).map(({ id, at, type, message }) => ({ id, at, type, message }));
}
