import { daemonStatus } from "../../daemon/state.ts";
import { ownedTasks } from "../../jobs/locks/branch-locks.ts";
import { type HeldLock, heldLocks } from "../../jobs/locks/claims.ts";
import { activeJobs } from "../../jobs/queue/records.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { editTask, storedTask } from "../../model/tasks.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { transaction } from "../../platform/store/store.ts";
import { counted } from "../../platform/text.ts";
import { daemonNeedsRestart } from "../install/daemon.ts";
import { type DoctorFinding, FIX, failure, ok, warning } from "./finding.ts";

export function checkJobs(): DoctorFinding[] {
  const queued = activeJobs().filter(({ state }) => state === "queued").length;
  const locks = [
    ...heldLocks()
      .filter(({ stale }) => stale)
      .map(abandoned),
    ...ownedTasks()
      .filter(({ phase }) => phase === "removed")
      .map(orphaned),
  ];
  return [checkDaemon(daemonStatus().pid, queued), ...(locks.length > 0 ? locks : [ok("locks", "none stale")])];
}

/** Releasing it ends the job's agent, which may still be at work, so `--fix` leaves that to the user. */
function abandoned({ key, job }: HeldLock): DoctorFinding {
  const repair = shellLine(["wt", "lock", "release", key]);
  return failure("locks", `${key} is held for ${job}, whose worker has died`, repair);
}

function orphaned({ id, branch }: StoredTask): DoctorFinding {
  const release = (): string => {
    // The task may have been restored since.
    if (storedTask(id)?.phase === "removed") editTask(id, { owned_at: null });
    return `Released the lock on ${branch}.`;
  };
  return warning("locks", `${branch} is locked, but its task is gone`, FIX, () => transaction(release));
}

function checkDaemon(pid: number | null, queued: number): DoctorFinding {
  if (daemonNeedsRestart())
    return warning("daemon", "it started before the last update, and runs the old code", "wt daemon restart");
  if (pid !== null) return ok("daemon", `running as process ${pid}`);
  if (queued > 0) return warning("daemon", `not running, with ${counted(queued, "job")} queued`, "wt daemon start");
  return ok("daemon", "not running, and no job is waiting");
}
