// A claim says which process is running a job. The job's session and checkout locks hang on it, and go when it does.
// Claims are judged by whether their processes live, never by age.

import { vacate } from "../../model/leases.ts";
import { isAlive, type ProcessIdentity, thisProcess } from "../../platform/process-identity.ts";
import type { ProcessTree } from "../../platform/process-tree.ts";
import { store, transaction } from "../../platform/store/store.ts";
import type { Job } from "../queue/job.ts";

export type Claim = ProcessIdentity & { job: string; tree: ProcessTree | null; claimed_at: string };

/** Any number of jobs may hold a `shared` lock together. */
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

export function isFree({ key, shared }: Lock): boolean {
  return !store().query("SELECT 1 FROM job_locks WHERE key = ? AND NOT (shared AND ?)").get(key, shared);
}

/** Call it in the transaction that found the locks free. */
export function takeClaim(job: Job, locks: Lock[]): void {
  const { pid, started } = thisProcess();
  store()
    .query("INSERT INTO job_claims (job, pid, started, claimed_at) VALUES (?, ?, ?, ?)")
    .run(job.number, pid, started, new Date().toISOString());
  const insert = store().query("INSERT INTO job_locks (key, job, kind, shared) VALUES (?, ?, ?, ?)");
  for (const { key, kind, shared } of locks) insert.run(key, job.number, kind, shared);
}

export function recordTree(job: Job, tree: ProcessTree): void {
  store().query("UPDATE job_claims SET tree = ? WHERE job = ?").run(JSON.stringify(tree), job.number);
}

export function releaseClaim(job: Job): void {
  transaction(() => {
    store().query("DELETE FROM job_claims WHERE job = ?").run(job.number);
    vacate(occupantKey(job));
  });
}

export function occupantKey(job: Job): string {
  return `job:${job.number}`;
}

export function heldLocks(): HeldLock[] {
  type Held = Omit<HeldLock, "shared" | "stale"> & ProcessIdentity & { shared: number };
  const rows = store().query<Held, []>(
    `SELECT job_locks.key, job_locks.kind, shared, id AS job, repo, agent AS owner, claimed_at AS acquired_at, pid, started
     FROM job_locks CROSS JOIN job_claims USING (job) CROSS JOIN jobs ON number = job_locks.job ORDER BY 1`,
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
