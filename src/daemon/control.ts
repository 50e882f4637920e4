// Starts and stops the daemon from another process.

import { selectJobs } from "../jobs/queue/records.ts";
import { recoverJobs } from "../jobs/run/recovery.ts";
import { jobSettings } from "../jobs/settings.ts";
import { liveDaemon } from "../model/daemon.ts";
import { hasPilotedTasks } from "../model/tasks.ts";
import { asWtError, failed } from "../platform/errors.ts";
import { stateDir, toolPath } from "../platform/paths.ts";
import type { ProcessIdentity } from "../platform/process-identity.ts";
import { store } from "../platform/store/store.ts";
import { startDetached } from "../runtimes/caller.ts";
import { endLockHolder } from "./lock.ts";
import { type DaemonOptions, type DaemonStatus, daemonArguments, daemonStatus } from "./state.ts";

export const DAEMON_DEFAULTS: DaemonOptions = { workers: 1, poll_ms: 30_000, repo: null, session: null };

const START_MS = 30_000;

/** `started` is false when one was running already, or another start won the race. It has the person's environment. */
export async function startDaemon(options: DaemonOptions): Promise<DaemonStatus & { started: boolean }> {
  if (liveDaemon()) return { ...daemonStatus(), started: false };
  // Broken settings are reported here, where someone is looking.
  jobSettings();

  const child = startDetached([toolPath("wt"), "daemon", "run", ...daemonArguments(options)], {
    cwd: "/",
    env: { WT_HOME: stateDir() },
  });
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await Bun.sleep(10)) {
    const exited = child.exitCode !== null || child.signalCode !== null;
    const status = daemonStatus();
    // A child that lost the race must be gone too, or it could take over from a winner that is stopped at once.
    if (status.running && (status.pid === child.pid || exited)) return { ...status, started: status.pid === child.pid };
    if (exited) break;
  }
  throw failed("daemon-failed", "The daemon did not start.", "See why with: wt daemon run");
}

/**
 * `stopped` is the process that was running, if any. Its jobs go back to the queue. A store that cannot be used does
 * not stand in the way, and `remarks` then says so.
 */
export async function stopDaemon(): Promise<{ stopped: number | null; remarks: string[] }> {
  let known: ProcessIdentity | null = null;
  try {
    known = liveDaemon();
  } catch {
    // Recovering the jobs meets the same fault, and reports it.
  }
  const stopped = await endLockHolder(known);
  try {
    await recoverJobs();
    return { stopped, remarks: [] };
  } catch (error) {
    const { message, details } = asWtError(error);
    return { stopped, remarks: [`Its jobs could not be put back in the queue: ${message}. ${details.next}`] };
  }
}

/** After a reboot, if anything is waiting for it. One that died is started as it was. */
export async function reviveDaemon(): Promise<"started" | "running" | "not-needed"> {
  if (liveDaemon()) return "running";
  const dead = store().query<{ options: string }, []>("SELECT options FROM daemon").get();
  const hasWork = selectJobs("WHERE finished_at IS NULL AND held = 0 LIMIT 1").length > 0 || hasPilotedTasks();
  if (!dead && !hasWork) return "not-needed";
  const { started } = await startDaemon({ ...DAEMON_DEFAULTS, ...JSON.parse(dead?.options ?? "{}") });
  return started ? "started" : "running";
}
