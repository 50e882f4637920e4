// Starts and stops the daemon from another process.

import { recoverJobs } from "../jobs/run/recovery.ts";
import { jobSettings } from "../jobs/settings.ts";
import { failed } from "../platform/errors.ts";
import { stateDir, toolPath } from "../platform/paths.ts";
import { signalProcess, startDetached } from "../platform/process.ts";
import { isAlive } from "../platform/process-identity.ts";
import { TREE_VARIABLE } from "../platform/process-tree.ts";
import { type DaemonOptions, type DaemonStatus, daemonStatus, liveDaemon } from "./state.ts";

export const DAEMON_DEFAULTS: DaemonOptions = { workers: 1, poll_ms: 30_000, repo: null, session: null };

const START_MS = 30_000;
const STOP_MS = 15_000;

/** `started` is false when one was running already, or another start won the race. It inherits this environment. */
export async function startDaemon(options: DaemonOptions): Promise<DaemonStatus & { started: boolean }> {
  if (liveDaemon()) return { ...daemonStatus(), started: false };
  // Broken settings are reported here, where someone is looking.
  jobSettings();
  const { workers, poll_ms, repo, session } = options;
  const flags = [
    `--workers=${workers}`,
    `--poll=${poll_ms}ms`,
    repo && `--repo=${repo}`,
    session && `--session=${session}`,
  ];
  const child = startDetached([toolPath("wt"), "daemon", "run", ...flags.filter((flag) => flag !== null)], {
    cwd: "/",
    env: { WT_HOME: stateDir(), WT_JOB_ID: undefined, [TREE_VARIABLE]: undefined },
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

/** Returns the id of the process that was stopped, if one was running. Its jobs go back to the queue. */
export async function stopDaemon(): Promise<number | null> {
  const daemon = liveDaemon();
  if (daemon) {
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (isAlive(daemon)) signalProcess(daemon.pid, signal);
      for (const deadline = Date.now() + STOP_MS; isAlive(daemon) && Date.now() < deadline; ) await Bun.sleep(10);
    }
  }
  await recoverJobs();
  return daemon?.pid ?? null;
}
