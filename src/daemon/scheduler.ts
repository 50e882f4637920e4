// Starts queued jobs as workers and locks come free. The daemon and a foreground job both use it.

import { expirePauses } from "../jobs/delegation/resume.ts";
import type { Job } from "../jobs/queue/job.ts";
import { type Claimed, claimJob } from "../jobs/run/claim.ts";
import { executeJob } from "../jobs/run/execute.ts";
import { recoverJobs } from "../jobs/run/recovery.ts";
import type { LoggedEvent } from "../model/events.ts";
import { followEvents } from "../model/events.ts";
import { messageOf } from "../platform/errors.ts";
import { store } from "../platform/store/store.ts";

/** Which jobs it takes: those of one repo's root, of one tree, or both. Null matches all. */
type Selection = { repo: string | null; root: string | null };

type SchedulerOptions = {
  selection: Selection;
  workers: number;
  signal: AbortSignal;
  log: (message: string) => void;
  /** Makes upkeep more frequent than usual. */
  upkeepMs?: number;
  /** Called at each upkeep, and whenever something has happened. The scheduler stops when it returns true. */
  onChange: (running: number, events: LoggedEvent[]) => boolean;
};

/** How often it looks at what changes with no write: dead workers, and waits that have run out. */
const UPKEEP_MS = 1000;

/** Returns once it is told to stop and its jobs have ended. `first` is a job that the caller has claimed. */
export async function schedule(options: SchedulerOptions, first: Claimed | null = null): Promise<void> {
  const { selection, workers, signal, log, onChange, upkeepMs = UPKEEP_MS } = options;
  const running = new Set<Promise<void>>();
  const done = new AbortController();
  const stopped = AbortSignal.any([signal, done.signal]);
  let recovery: Promise<void> | null = null;

  const start = (claimed: Claimed): void => {
    log(`${claimed.job.id} started: ${claimed.job.action} by ${claimed.job.agent}`);
    const work: Promise<void> = executeJob(claimed, signal)
      .then((job) => log(describeEnd(job)))
      .catch((error) => log(`${claimed.job.id} could not be recorded: ${messageOf(error)}`))
      .finally(() => {
        running.delete(work);
        look();
      });
    running.add(work);
  };
  const fill = (): void => {
    for (let started = true; started && running.size < workers; ) {
      started = false;
      for (const id of candidates(selection)) {
        const claimed = running.size < workers ? claimJob(id) : null;
        if (claimed) start(claimed);
        started ||= claimed !== null;
      }
    }
  };
  const upkeep = (): void => {
    expirePauses();
    // Ending an agent can take seconds, and must not hold up other jobs.
    recovery ??= recoverJobs()
      .then((ids) => (ids.length > 0 ? log(`recovered from a dead worker: ${ids.join(", ")}`) : undefined))
      .catch((error) => log(`recovery failed: ${messageOf(error)}`))
      .finally(() => {
        recovery = null;
      });
  };

  const tickMs = Math.min(upkeepMs, UPKEEP_MS);
  let lastUpkeep = Number.NEGATIVE_INFINITY;
  const look = (events: LoggedEvent[] = []): void => {
    if (stopped.aborted) return;
    try {
      if (performance.now() - lastUpkeep >= tickMs) {
        lastUpkeep = performance.now();
        upkeep();
      }
      fill();
      if (onChange(running.size, events)) done.abort();
    } catch (error) {
      log(`could not schedule: ${messageOf(error)}`);
    }
  };

  if (first) start(first);
  for await (const events of followEvents("now", { repo: selection.repo }, { tickMs, signal: stopped })) look(events);
  await Promise.all([...running, recovery]);
}

function describeEnd({ id, state, error }: Job): string {
  return `${id} ${state}${error ? `: ${error.message}` : ""}`;
}

/** Jobs that need the same locks wait in one line, so only the first of each line is worth trying. Oldest first. */
function candidates({ repo, root }: Selection): string[] {
  const query = store().query<{ id: string }, [Selection & { now: string }]>(
    `SELECT id, min(number) AS first FROM jobs INDEXED BY jobs_active
     WHERE finished_at IS NULL AND state = 'queued' AND NOT held AND (not_before IS NULL OR not_before <= $now)
       AND ($repo IS NULL OR repo = $repo) AND ($root IS NULL OR root_job_id = $root)
     GROUP BY agent, kind, action, repo, task_id ORDER BY first`,
  );
  return query.all({ repo, root, now: new Date().toISOString() }).map(({ id }) => id);
}
