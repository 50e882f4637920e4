import { store } from "../../platform/store/store.ts";
import type { Job } from "./job.ts";

/** `type` is the state that a job moved to, or a word for something else that happened, such as `committed`. */
export type JobEvent = { id: number; at: string; type: string; message: string };

const LONGEST_MESSAGE = 2000;

export function recordEvent(job: Job, type: string, message: string): void {
  store()
    .query("INSERT INTO job_events (job, at, type, message) VALUES (?, ?, ?, ?)")
    .run(job.number, new Date().toISOString(), type, message.slice(0, LONGEST_MESSAGE));
}

/** Oldest first. */
export function eventsOf(job: Job, afterId = 0): JobEvent[] {
  return store()
    .query<JobEvent, [number, number]>(
      "SELECT id, at, type, message FROM job_events WHERE job = ? AND id > ? ORDER BY id",
    )
    .all(job.number, afterId);
}
