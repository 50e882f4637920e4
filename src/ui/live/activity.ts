// What a task's sessions and jobs add up to, and whether they wait for a person.

import type { Job } from "../../jobs/queue/job.ts";
import type { TaskStatus } from "../../model/status.ts";
import type { Activity, Need, SessionView } from "../protocol.ts";

export type Crew = {
  sessions: SessionView[];
  /** Oldest first. */
  jobs: Job[];
  /** The job whose delegations have stopped until a person decides. */
  paused?: Job;
};

/** A task needs a person when it waits, or when it is blocked by a job that went wrong. */
export function needOf({ status, reason, since }: TaskStatus, { jobs, paused }: Crew): Need | null {
  const failed =
    status === "blocked"
      ? jobs.findLast(({ id, state }) => state !== "cancelled" && reason.startsWith(`${id} ${state}`))
      : undefined;
  const job = failed ?? (reason.includes(`wt job resume ${paused?.id} `) ? paused : undefined);
  return status === "waiting" || failed ? { text: reason, since: since ?? "", job: job?.id ?? null } : null;
}

/** Sessions and jobs in no task have no status, but they can wait for a person too. */
export function needsOutside(sessions: SessionView[], paused: Job[]): Need[] {
  return [
    ...sessions.flatMap(({ runtime, state, since }) =>
      state === "waiting" ? { text: `${runtime} is waiting for your answer`, since, job: null } : [],
    ),
    ...paused.map(({ id, agent, finished_at, created_at }) => ({
      text: `${agent}'s delegations are paused until you decide`,
      since: finished_at ?? created_at,
      job: id,
    })),
  ];
}

export function activityOf({ sessions, jobs }: Crew, need: Need | null = null): Activity | null {
  const states = new Set([...sessions, ...jobs].map(({ state }) => state));
  if (need || states.has("waiting")) return "waiting";
  if (states.has("working") || states.has("running")) return "working";
  return (["queued", "idle", "exited"] as const).find((state) => states.has(state)) ?? null;
}
