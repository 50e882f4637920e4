// The daemon's flags, and what is said about it.

import { DAEMON_DEFAULTS, startDaemon } from "../../daemon/control.ts";
import { type DaemonOptions, type DaemonStatus, daemonStatus, takesWork } from "../../daemon/state.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { requireJob } from "../../jobs/queue/records.ts";
import { enableRepo } from "../../jobs/repos.ts";
import { formatDuration } from "../../platform/duration.ts";
import { withTilde } from "../../platform/paths.ts";
import { counted } from "../../platform/text.ts";
import type { Parsed } from "../kit/arguments.ts";
import { log } from "../kit/output.ts";
import { durationFrom, repoFilterFlag, rootFilter } from "./flags.ts";

export const daemonFlags = {
  workers: { type: "integer", min: 1, description: "How many jobs run at once (default: 1)" },
  poll: { type: "string", valueHint: "duration", description: "How often GitHub is asked (default: 30s)" },
  repo: repoFilterFlag,
  session: { type: "string", alias: "root", valueHint: "job", description: "Only this job and what it delegates" },
} as const;

/** A repo that is named here for the first time is registered. */
export function daemonOptionsFrom(args: Parsed<typeof daemonFlags>, usual = DAEMON_DEFAULTS): DaemonOptions {
  const options = {
    workers: args.workers ?? usual.workers,
    poll_ms: args.poll === undefined ? usual.poll_ms : durationFrom("--poll", args.poll),
    repo: rootFilter(args.repo) ?? usual.repo,
    session: args.session === undefined ? usual.session : requireJob(args.session).root_job_id,
  };
  if (options.repo !== null) enableRepo(options.repo);
  return options;
}

export async function ensureDaemon(options: DaemonOptions): Promise<DaemonStatus & { started: boolean }> {
  const status = await startDaemon(options);
  const isNarrower = status.running && (status.repo !== options.repo || status.session !== options.session);
  const asksMore = options !== DAEMON_DEFAULTS && !Bun.deepEquals(status, { ...status, ...options });
  if (isNarrower || asksMore) log.warn("The daemon was running already, with other options. See: wt daemon restart -h");
  return status;
}

export function describeDaemon(status: DaemonStatus): string {
  if (!status.running) return "not running";
  const { pid, workers, poll_ms, repo, session } = status;
  const only = [repo && withTilde(repo), session].filter(Boolean).join(" and ");
  const scope = only && `, only for ${only}`;
  return `running as process ${pid}, with ${counted(workers, "worker")}, polling every ${formatDuration(poll_ms)}${scope}`;
}

/** Says so when no daemon will take the job. */
export function adviseOnQueued({ id, state, repo, root_job_id }: Job): void {
  if (state !== "queued") return;
  const status = daemonStatus();
  if (!status.running) log.warn(`No daemon is running. Run: wt daemon start, or just this job: wt job run ${id}`);
  else if (!takesWork(status, repo, root_job_id)) {
    log.warn(`The daemon is limited to other jobs. Run this one with: wt job run ${id}`);
  }
}
