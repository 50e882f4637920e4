import { refused } from "../../platform/errors.ts";
import { isAlive } from "../../platform/process-identity.ts";
import { endProcessTree } from "../../platform/process-tree.ts";
import { transaction } from "../../platform/store/store.ts";
import { type Claim, claimOn, type HeldLock, listClaims, releaseClaim } from "../locks/claims.ts";
import { requireJob } from "../queue/records.ts";
import { transition } from "../queue/transitions.ts";

/**
 * Puts the jobs of dead workers back in the queue, and returns their ids. An agent that outlived its worker is ended
 * first, and its locks hold until it has gone, so no job or session ever runs twice at once.
 */
export async function recoverJobs(): Promise<string[]> {
  const abandoned = listClaims().filter((claim) => !isAlive(claim));
  return (await Promise.all(abandoned.map(recover))).flat();
}

/** A living job's lock is never taken from it. */
export async function releaseAbandoned({ key, job, stale }: HeldLock): Promise<void> {
  if (!stale) throw refused("in-use", `${job} is using ${key}.`, `Let it finish, or: wt job cancel ${job}`);
  await recoverJobs();
}

async function recover(seen: Claim): Promise<string[]> {
  // Read again: the worker may have started another child between the first reading and its death.
  const claim = claimOn(requireJob(seen.job));
  if (!claim || isAlive(claim)) return [];
  if (claim.tree) await endProcessTree(claim.tree);
  if (claim.tree && isAlive(claim.tree)) return [];
  return transaction(() => {
    const job = requireJob(claim.job);
    if (!Bun.deepEquals(claimOn(job), claim)) return [];
    releaseClaim(job);
    if (job.state === "running") transition(job, "requeue", `its worker, process ${claim.pid}, died`);
    return [job.id];
  });
}
