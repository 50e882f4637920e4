// What a task's sessions and jobs add up to, and whether they wait for a person.
import { isActive, type Job } from "../../jobs/queue/job.ts";
import type { Activity, Need, SessionView } from "../protocol.ts";

export type Crew = {
  sessions: SessionView[];
  /** Oldest first. */
  jobs: Job[];
  /** The job whose delegations have stopped until a person decides. */
  paused?: Job;
};

export function needOf({ sessions, jobs, paused }: Crew): Need | null {
  const asking = sessions.find(({ state }) => state === "waiting");
  if (asking) return { text: `${asking.runtime} is waiting for your answer`, since: asking.since, job: null };
  if (paused) {
    const since = paused.finished_at ?? paused.created_at;
    return { text: `${paused.agent}'s delegations are paused until you decide`, since, job: paused.id };
  }
  const last = jobs.at(-1);
  // While another job is queued or running, the agents may yet put a failure right by themselves.
  if (!last || jobs.some(isActive)) return null;
  const about = { since: last.finished_at ?? last.created_at, job: last.id };

  if (last.state !== "blocked" && last.state !== "failed") return null;
  // Someone has taken the task over since.
  if (sessions.some(({ since }) => since > about.since)) return null;
  return { text: `${last.agent}'s job ${last.state === "failed" ? "failed" : "is blocked"}`, ...about };
}

export function activityOf(crew: Crew): Activity | null {
  if (needOf(crew)) return "waiting";
  const states = new Set([...crew.sessions, ...crew.jobs].map(({ state }) => state));
  if (states.has("working") || states.has("running")) return "working";
  return (["queued", "idle", "exited"] as const).find((state) => states.has(state)) ?? null;
}
