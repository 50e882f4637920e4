import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { enabledRepos } from "../jobs/repos.ts";
import { formatDuration } from "../platform/duration.ts";
import { failed, messageOf } from "../platform/errors.ts";
import { tryLock } from "../platform/lock.ts";
import { stateDir } from "../platform/paths.ts";
import { storePath } from "../platform/store/store.ts";
import { counted } from "../platform/text.ts";
import { attendRepo, reposOwedFollowUp } from "./follow-up.ts";
import { schedule } from "./scheduler.ts";
import { announceDaemon, type DaemonOptions, liveDaemon } from "./state.ts";

/** Two processes that try the lock at the same instant can both miss it. */
const LOCK_TRIES = 10;
/** Jobs that end this soon after a follow-up share the next one. */
const REST_MS = 100;
/** Bun keeps 20 prepared statements, and one job needs more. */
const KEPT_STATEMENTS = 200;

/** Runs jobs and polls until `signal` aborts. Jobs that are running then go back to the queue. */
export async function runDaemon(
  options: DaemonOptions,
  signal: AbortSignal,
  log: (message: string) => void,
): Promise<void> {
  using _lock = await daemonLock();
  Database.MAX_QUERY_CACHE_SIZE = KEPT_STATEMENTS;
  announceDaemon(options);
  log(
    `started as process ${process.pid}, with ${counted(options.workers, "worker")}, polling every ${formatDuration(options.poll_ms)}`,
  );

  const attending = new Map<string, Promise<void>>();
  const duePoll = new Set<string>();
  const failures = new Set<number>();
  const attend = (): void => {
    for (const root of new Set([...duePoll, ...reposOwedFollowUp(failures)])) {
      if (attending.has(root) || (options.repo !== null && root !== options.repo)) continue;
      attending.set(
        root,
        visit(root).catch((error) => log(`${root}: ${messageOf(error)}`)),
      );
    }
  };
  const visit = async (root: string): Promise<void> => {
    const poll = duePoll.delete(root);
    try {
      const attended = await attendRepo(root, { signal, log, poll, failures });
      if (poll && !attended) duePoll.add(root);
      if (poll || !attended) return;
      await Bun.sleep(REST_MS);
    } finally {
      attending.delete(root);
    }
    if (!signal.aborted) attend();
  };
  let lastPoll = Number.NEGATIVE_INFINITY;
  const onChange = (): boolean => {
    if (performance.now() - lastPoll >= options.poll_ms) {
      lastPoll = performance.now();
      failures.clear();
      for (const { root } of enabledRepos()) duePoll.add(root);
    }
    attend();
    // With its home deleted, nothing could find this process to stop it.
    return !existsSync(storePath());
  };
  await schedule({
    selection: { repo: options.repo, root: options.session },
    workers: options.workers,
    signal,
    log,
    onChange,
    upkeepMs: options.poll_ms,
  });
  await Promise.all(attending.values());
  log("stopped");
}

async function daemonLock(): Promise<Disposable> {
  for (let tries = 1; ; tries++) {
    const lock = tryLock(join(stateDir(), "daemon.lock"));
    if (lock) return lock;
    const other = liveDaemon();
    if (other || tries === LOCK_TRIES) {
      const which = other ? ` (process ${other.pid})` : "";
      throw failed("daemon-running", `A daemon is running already${which}.`, "Stop it first: wt daemon stop");
    }
    await Bun.sleep(10 + Math.random() * 40);
  }
}
