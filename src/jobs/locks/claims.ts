// A claim says which process is running a job. The job's session locks and its lease hang on it, and go when it does.
// Claims are judged by whether their processes live, never by age.

import type { LeaseMode } from "../../model/leases.ts";
import { saveLease } from "../../model/leases.ts";
import { isAlive, type ProcessIdentity, thisProcess } from "../../platform/process-identity.ts";
import type { ProcessTree } from "../../platform/process-tree.ts";
import { store } from "../../platform/store/store.ts";
import type { Job } from "../queue/job.ts";

export type Claim = ProcessIdentity & { job: string; tree: ProcessTree | null; claimed_at: string };

/** A `checkout` is a job's lease on its task, as `wt lock` shows it. Any number of jobs may hold a `shared` one. */
export type Lock = { key: string; kind: "session" | "checkout"; shared: boolean };

/** `stale`: the process that took it has died, and the next daemon or foreground job will release it. */
export type HeldLock = Lock & { job: string; repo: string; owner: string; acquired_at: string; stale: boolean };

const CLAIMS =
  "SELECT id AS job, pid, started, tree, claimed_at FROM job_claims CROSS JOIN jobs ON number = job_claims.job";
type Row = Omit<Claim, "tree"> & { tree: string | null };

export function listClaims(): Claim[] {
  return store().query<Row, []>(CLAIMS).all().map(fromRow);
}

export function claimOn(job: Job): Claim | null {
  const row = store().query<Row, [number]>(`${CLAIMS} WHERE number = ?`).get(job.number);
  return row && fromRow(row);
}

/** It is recorded as running, but its worker has died. The next worker takes it up. */
export function isCutOff(job: Job): boolean {
  const claim = job.state === "running" && claimOn(job);
  return !!claim && !isAlive(claim);
}

export function isFree(key: string): boolean {
  return !store().query("SELECT 1 FROM job_locks WHERE key = ?").get(key);
}

/** Call it in the transaction that found the locks free. */
export function takeClaim(job: Job, sessions: string[]): void {
  const { pid, started } = thisProcess();
  store()
    .query("INSERT INTO job_claims (job, pid, started, claimed_at) VALUES (?, ?, ?, ?)")
    .run(job.number, pid, started, new Date().toISOString());
  const insert = store().query("INSERT INTO job_locks (key, job, kind, shared) VALUES (?, ?, 'session', 0)");
  for (const key of sessions) insert.run(key, job.number);
  if (job.task_id !== null)
    saveLease(job.task_id, { key: `job:${job.number}`, mode: leaseFor(job), label: job.id, pid, started }, job.number);
}

/** An implement job has its worktree to itself. No job is meant to write to the main checkout, so that has no lease. */
export function leaseFor({ action }: Job): LeaseMode {
  return action === "implement" ? "write" : "read";
}

export function recordTree(job: Job, tree: ProcessTree): void {
  store().query("UPDATE job_claims SET tree = ? WHERE job = ?").run(JSON.stringify(tree), job.number);
}

export function releaseClaim(job: Job): void {
  store().query("DELETE FROM job_claims WHERE job = ?").run(job.number);
}

export function heldLocks(): HeldLock[] {
  type Held = Omit<HeldLock, "shared" | "stale"> & ProcessIdentity & { shared: number };
  const rows = store().query<Held, []>(
    `SELECT held.key, held.kind, shared, id AS job, repo, agent AS owner, claimed_at AS acquired_at, pid, started
     FROM (SELECT key, kind, shared, job FROM job_locks
           UNION ALL SELECT 'checkout:' || repo || ':' || name, 'checkout', mode = 'read', job FROM leases JOIN tasks ON id = task
     ) AS held CROSS JOIN job_claims USING (job) CROSS JOIN jobs ON number = held.job ORDER BY 1`,
  );
  return rows.all().map(({ pid, started, ...lock }) => ({
    ...lock,
    shared: lock.shared === 1,
    stale: !isAlive({ pid, started }),
  }));
}

function fromRow(row: Row): Claim {
  return { ...row, tree: JSON.parse(row.tree ?? "null") };
}
