import { statSync } from "node:fs";
import { enabledRepos } from "../jobs/repos.ts";
import type { LoggedEvent } from "../model/events.ts";
import { openMembersAround } from "../model/sets.ts";
import { hasPilotedTasks, isPiloted, NO_DETAILS, storedTask } from "../model/tasks.ts";
import { formatDuration } from "../platform/duration.ts";
import { messageOf } from "../platform/errors.ts";
import { store, storePath } from "../platform/store/store.ts";
import { counted } from "../platform/text.ts";
import { attendRepo, reposOwedFollowUp } from "./follow-up.ts";
import { daemonLock } from "./lock.ts";
import { schedule } from "./scheduler.ts";
import { announceDaemon, type DaemonOptions } from "./state.ts";
import { Watchdog } from "./watchdog.ts";

/** A landing frees the base for the next task, and may let a goal go on. */
const WAKES = [
  "turn_ended",
  "agent_idle",
  "agent_exited",
  "agent_quit",
  "agent_stopped",
  "autopilot",
  "changed",
  "created",
  "arrived",
  "synced",
  "landed",
];
const STORE_WATCH_MS = 500;
/** Jobs that end this soon after a follow-up share the next one. */
const REST_MS = 100;

/** Runs jobs and polls until `stop` aborts. Jobs that are running then go back to the queue. */
export async function runDaemon(
  options: DaemonOptions,
  stop: AbortSignal,
  log: (message: string) => void,
): Promise<void> {
  using _lock = await daemonLock();

  using watch = watchStore();
  announceDaemon(options);
  const signal = AbortSignal.any([stop, watch.signal]);
  log(
    `started as process ${process.pid}, with ${counted(options.workers, "worker")}, polling every ${formatDuration(options.poll_ms)}`,
  );

  const attending = new Map<string, Promise<void>>();
  const duePoll = new Set<string>();
  const woken = new Set<string>();
  const failures = new Set<number>();
  using watchdog = new Watchdog(options);
  const attend = (): void => {
    for (const root of new Set([...duePoll, ...woken, ...reposOwedFollowUp(failures)])) {
      if (attending.has(root) || (options.repo !== null && root !== options.repo)) continue;
      attending.set(
        root,
        visit(root).catch((error) => log(`${root}: ${messageOf(error)}`)),
      );
    }
  };
  const visit = async (root: string): Promise<void> => {
    const [poll, isWoken] = [duePoll.delete(root), woken.delete(root)];
    try {
      const attended = await attendRepo(root, { signal, log, poll, woken: isWoken, failures });
      if (isWoken && !attended) woken.add(root);
      if (poll && !attended) duePoll.add(root);
      if ((poll && !woken.has(root)) || !attended) return;
      await Bun.sleep(REST_MS);
    } finally {
      attending.delete(root);
    }
    if (!signal.aborted) attend();
  };
  let lastPoll = Number.NEGATIVE_INFINITY;
  const onChange = (_running: number, events: LoggedEvent[]): boolean => {
    for (const { repo, type, task } of events) {
      if (repo === null || !WAKES.includes(type) || !(type === "landed" || isPiloted(storedTask(task) ?? NO_DETAILS)))
        continue;
      woken.add(repo);
      for (const { root } of task === null ? [] : openMembersAround(task)) woken.add(root);
    }
    if (events.length > 0 || lastPoll < 0) watchdog.keepIf(hasPilotedTasks());
    if (performance.now() - lastPoll >= options.poll_ms) {
      lastPoll = performance.now();
      failures.clear();
      for (const { root } of enabledRepos()) duePoll.add(root);
    }
    attend();
    return false;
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

/** Aborts once the store has been deleted or replaced: what this process wrote to the old one, nobody would read. */
function watchStore(): Disposable & { signal: AbortSignal } {
  store();
  const identity = (): number | undefined => statSync(storePath(), { throwIfNoEntry: false })?.ino;
  const [first, controller] = [identity(), new AbortController()];
  const timer = setInterval(() => identity() === first || controller.abort(), STORE_WATCH_MS);
  return { signal: controller.signal, [Symbol.dispose]: () => clearInterval(timer) };
}
