import { shellQuote } from "../platform/shell-quote.ts";
import { type DaemonStatus, daemonStatus } from "./daemon/state.ts";
import { branchLocks, isStale } from "./locks/branch-locks.ts";
import { heldLocks } from "./locks/claims.ts";
import { activeJobs } from "./queue/records.ts";

/** Each stale lock comes with the command that clears it. */
export type JobHealth = { daemon: DaemonStatus; queued: number; stale_locks: { key: string; next: string }[] };

export function jobHealth(): JobHealth {
  const abandoned = heldLocks().flatMap(({ key, stale }) => (stale ? [{ key, next: "wt daemon start" }] : []));
  const orphaned = branchLocks()
    .filter(isStale)
    .map(({ repo, branch }) => ({ key: branch, next: `wt lock release ${shellQuote(repo)} ${shellQuote(branch)}` }));
  return {
    daemon: daemonStatus(),
    queued: activeJobs().filter(({ state }) => state === "queued").length,
    stale_locks: [...abandoned, ...orphaned],
  };
}
