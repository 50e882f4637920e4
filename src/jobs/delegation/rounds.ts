// A round is the delegations of one result, from their dispatch until their outcome goes back to the parent's agent.

import { store } from "../../platform/store/store.ts";
import type { Agent } from "../agents/records.ts";
import { isActive, type Job } from "../queue/job.ts";
import { eventsOf, findJob, requireJob, selectJobs } from "../queue/records.ts";

export type Round = {
  parent: string;
  root: string;
  /** `closed`: a continuation or closing job has been queued, or none is due. */
  state: "open" | "paused" | "blocked" | "closed";
  signature: string;
  effect: string | null;
  /** Goes to the agent with the round's outcome. */
  warning: string | null;
  paused_until: string | null;
};

export function roundOf(parent: string): Round | null {
  return store().query<Round, [string]>("SELECT * FROM delegation_rounds WHERE parent = ?").get(parent);
}

/** Oldest first. */
export function roundsOfTree(root: string): Round[] {
  const sql =
    "SELECT rounds.* FROM delegation_rounds AS rounds JOIN jobs ON id = parent WHERE root = ? ORDER BY number";
  return store().query<Round, [string]>(sql).all(root);
}

export function pausedRounds(): Round[] {
  return store().query<Round, []>("SELECT * FROM delegation_rounds WHERE state = 'paused'").all();
}

export function saveRound(round: Round): void {
  store()
    .query(
      `INSERT OR REPLACE INTO delegation_rounds (parent, root, state, signature, effect, warning, paused_until)
       VALUES ($parent, $root, $state, $signature, $effect, $warning, $paused_until)`,
    )
    .run(round);
}

export function delegationsOf({ id, root_job_id }: Job): Job[] {
  return selectJobs(
    "WHERE root_job_id = ? AND parent_job_id = ? AND kind = 'delegation' ORDER BY number",
    root_job_id,
    id,
  );
}

export function continuationId(parent: Job): string {
  return `${parent.id}/continuation`;
}

/** The job that speaks for this one: the last of its continuations. `pending` while one is still to come. */
export function lastWord(job: Job): { job: Job; pending: boolean } {
  const continuation = findJob(continuationId(job));
  if (continuation) return lastWord(continuation);
  const state = roundOf(job.id)?.state;
  return { job, pending: state === "open" || state === "paused" };
}

/** Nothing more will come of the job unless a person acts. */
export function isSettled(job: Job): boolean {
  const { job: last, pending } = lastWord(job);
  if (!pending) return !isActive(last);
  const waited = delegationsOf(last).filter(({ held }) => !held);
  return waited.every(isSettled);
}

/** The request or delegation that a chain of continuations began with. */
export function originOf(job: Job): Job {
  const continues = job.kind === "continuation" || job.kind === "closing";
  return continues && job.parent_job_id !== null ? originOf(requireJob(job.parent_job_id)) : job;
}

/** The job whose round waits for this one, if any. */
export function delegatorOf(job: Job): Job | null {
  const { kind, parent_job_id } = originOf(job);
  return kind === "delegation" && parent_job_id !== null ? requireJob(parent_job_id) : null;
}

export function mayDelegate({ kind }: Job, agent: Agent | undefined): boolean {
  return kind !== "closing" && kind !== "merge_back" && agent?.kind !== "ephemeral";
}

/** The root, or one of its continuations. */
export function isOnMainLine(job: Job): boolean {
  return originOf(job).id === job.root_job_id;
}

export function isKilled(root: string): boolean {
  return eventsOf(requireJob(root)).some(({ type }) => type === "killed");
}

/** The job in this task whose delegations have stopped until a person decides. */
export function pausedJobIn({ id }: { id: string }): Job | undefined {
  return selectJobs("WHERE task_id = ? AND id IN (SELECT parent FROM delegation_rounds WHERE state = 'paused')", id)[0];
}
