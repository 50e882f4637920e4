// Reading and writing jobs and their events. A job's state changes only in transitions.ts.

import type { SQLQueryBindings } from "bun:sqlite";
import type { LoggedEvent } from "../../model/events.ts";
import { appendEvent, eventsAfter } from "../../model/events.ts";
import { failed } from "../../platform/errors.ts";
import { store } from "../../platform/store/store.ts";
import type { Job, JobState } from "./job.ts";

type JsonColumn = "delegation" | "result" | "error";
type Row = Omit<Job, JsonColumn | "held"> & Record<JsonColumn, string | null> & { held: number };
export type JobChanges = Partial<Omit<Job, "id" | "number" | "state" | "task">>;
type NewRow = JobChanges & Pick<Job, "id" | "number" | "state"> & { key: string | null; prompt: string };

const COLUMNS = `id, number, kind, state, repo, agent, action, title, task_id,
  (SELECT name FROM tasks WHERE tasks.id = task_id) AS task, pull_request, issue, comment, expected_head,
  head, "commit", model, timeout_ms, attempt, held, not_before, parent_job_id, root_job_id, delegation_id,
  delegation_depth, delegation, runtime, session, temporary_worker, input_tokens, cached_input_tokens, output_tokens,
  cost_usd, created_at,
  started_at, finished_at, result, error`;

/** By id, or by number alone. */
export function findJob(id: string): Job | undefined {
  const number = /^(?:job-)?(\d{1,15})$/.exec(id)?.[1];
  return (number ? selectJobs("WHERE number = ?", Number(number)) : selectJobs("WHERE id = ?", id))[0];
}

export function requireJob(id: string): Job {
  const job = findJob(id);
  if (job) return job;
  throw failed("no-job", `There is no job "${id}".`, "See the jobs with: wt job list");
}

export function jobWithKey(key: string): Job | undefined {
  return selectJobs("WHERE key = ?", key)[0];
}

/** Kept apart from the job, since it may be 1 MiB. */
export function promptOf({ number }: Job): string {
  const row = store().query<{ prompt: string }, [number]>("SELECT prompt FROM jobs WHERE number = ?").get(number);
  return row?.prompt ?? "";
}

export function appendToPrompt({ number }: Job, text: string): void {
  store().run("UPDATE jobs SET prompt = prompt || ? WHERE number = ?", [text, number]);
}

/** Oldest first. */
export function jobsOfTask({ id }: { id: string }): Job[] {
  return selectJobs("WHERE task_id = ? ORDER BY number", id);
}

/** The session in which this job's agent last succeeded in the same checkout. */
export function lastSession({ repo, task_id, agent, runtime }: Job): string | null {
  const clause = `WHERE repo = ? AND task_id IS ? AND agent = ? AND runtime = ? AND state = 'succeeded'
    AND temporary_worker IS NULL ORDER BY number DESC LIMIT 1`;
  return selectJobs(clause, repo, task_id, agent, runtime)[0]?.session ?? null;
}

/** A root job and all that came of it, oldest first. */
export function jobsOfTree(rootId: string): Job[] {
  return selectJobs("WHERE root_job_id = ? ORDER BY number", rootId);
}

/** Queued and running, oldest first. */
export function activeJobs(): Job[] {
  return selectJobs("INDEXED BY jobs_active WHERE finished_at IS NULL ORDER BY number");
}

type JobFilter = { repo?: string; agent?: string; task?: string; state?: JobState };

/** Newest first: every active job that matches, and the latest `limit` finished ones (-1 for all). */
export function listJobs(filter: JobFilter, limit: number): Job[] {
  const given = (["repo", "agent", "task", "state"] as const).filter((column) => filter[column] !== undefined);
  const matches = given
    .map((column) => (column === "task" ? "AND task_id IN (SELECT id FROM tasks WHERE name = ?)" : `AND ${column} = ?`))
    .join(" ");
  const values = given.map((column) => filter[column] ?? null);
  return [
    ...selectJobs(`INDEXED BY jobs_active WHERE finished_at IS NULL ${matches}`, ...values),
    ...selectJobs(`WHERE finished_at IS NOT NULL ${matches} ORDER BY number DESC LIMIT ?`, ...values, limit),
  ].sort((a, b) => b.number - a.number);
}

export function nextJobNumber(): number {
  return (store().query<{ last: number | null }, []>("SELECT max(number) AS last FROM jobs").get()?.last ?? 0) + 1;
}

export function insertJob(row: NewRow): Job {
  const { names, values } = columnsOf(row);
  store()
    .query(`INSERT INTO jobs (${names.join()}) VALUES (${names.map(() => "?").join()})`)
    .run(...values);
  return requireJob(row.id);
}

/** `state` and `followed_up` are for transitions.ts alone. */
export function updateJob(job: Job, changes: JobChanges & { state?: JobState; followed_up?: boolean }): Job {
  const { names, values } = columnsOf(changes);
  const assignments = names.map((name) => `${name} = ?`).join();
  store()
    .query(`UPDATE jobs SET ${assignments} WHERE number = ?`)
    .run(...values, job.number);
  return requireJob(job.id);
}

/** `clause` is the fixed SQL that follows `FROM jobs`; data goes in `values`. */
export function selectJobs(clause: string, ...values: SQLQueryBindings[]): Job[] {
  const rows = store()
    .query<Row, SQLQueryBindings[]>(`SELECT ${COLUMNS} FROM jobs ${clause}`)
    .all(...values);
  return rows.map((row) => ({
    ...row,
    held: row.held === 1,
    delegation: JSON.parse(row.delegation ?? "null"),
    result: JSON.parse(row.result ?? "null"),
    error: JSON.parse(row.error ?? "null"),
  }));
}

function columnsOf(fields: Record<string, string | number | boolean | object | null | undefined>): {
  names: string[];
  values: SQLQueryBindings[];
} {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return {
    names: given.map(([name]) => `"${name}"`),
    values: given.map(([, value = null]) => (typeof value === "object" && value ? JSON.stringify(value) : value)),
  };
}

/** `type` is the state that a job moved to, or a word for something else that happened, such as `committed`. */
export type JobEvent = Pick<LoggedEvent, "id" | "at" | "type" | "message">;

export function recordEvent({ repo, task_id, number }: Job, type: string, message: string): void {
  appendEvent({ repo, task: task_id, job: number, type, message });
}

/** Oldest first. */
export function eventsOf(job: Job): JobEvent[] {
  return eventsAfter(0, { job: job.number }).map(({ id, at, type, message }) => ({ id, at, type, message }));
}
