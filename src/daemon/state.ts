// What the store knows of the daemon.
import { liveDaemon } from "../model/daemon.ts";
import { logPath } from "../platform/log-file.ts";
import { thisProcess } from "../platform/process-identity.ts";
import { store } from "../platform/store/store.ts";
import { VERSION } from "../platform/version.ts";

export const DAEMON_LOG = "daemon";

/** `repo` (a root) and `session` (a root job's id) narrow what it takes. */
export type DaemonOptions = { workers: number; poll_ms: number; repo: string | null; session: string | null };

export type DaemonStatus = { log: string } & (
  | { running: false; pid: null }
  | ({ running: true; pid: number; started_at: string; version: string } & DaemonOptions)
);

export function daemonStatus(): DaemonStatus {
  const row = liveDaemon();
  if (!row) return stoppedStatus();
  return {
    running: true,
    pid: row.pid,
    started_at: row.started_at,
    ...JSON.parse(row.options),
    log: logPath(DAEMON_LOG),
  };
}

/** Whether a daemon with these options takes all the work of this repo, or with `tree` that of one tree of jobs. */
export function takesWork({ repo, session }: DaemonOptions, root: string, tree: string | null = null): boolean {
  return (repo === null || repo === root) && (session === null || session === tree);
}

export function stoppedStatus(): DaemonStatus {
  return { running: false, pid: null, log: logPath(DAEMON_LOG) };
}

export function announceDaemon(options: DaemonOptions): void {
  const { pid, started } = thisProcess();
  store().run("INSERT OR REPLACE INTO daemon (only, pid, started, started_at, options) VALUES (1, ?, ?, ?, ?)", [
    pid,
    started,
    new Date().toISOString(),
    JSON.stringify({ version: VERSION, ...options }),
  ]);
}

/** The flags of `wt daemon start` and `wt daemon run` that give these options. */
export function daemonArguments({ workers, poll_ms, repo, session }: DaemonOptions): string[] {
  const flags = [
    `--workers=${workers}`,
    `--poll=${poll_ms}ms`,
    repo && `--repo=${repo}`,
    session && `--session=${session}`,
  ];
  return flags.filter((flag) => flag !== null);
}
