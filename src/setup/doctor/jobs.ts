import { jobHealth } from "../../jobs/health.ts";
import { counted } from "../../platform/text.ts";
import { daemonNeedsRestart } from "../install/daemon.ts";
import { type Finding, failure, ok, warning } from "./finding.ts";

export function checkJobs(): Finding[] {
  const { daemon, queued, stale_locks: stale } = jobHealth();
  const locks = stale.map(({ key, next }) => failure("locks", `${key} is held, but its holder is gone`, next));
  return [checkDaemon(daemon.pid, queued), ...(locks.length > 0 ? locks : [ok("locks", "none stale")])];
}

function checkDaemon(pid: number | null, queued: number): Finding {
  if (daemonNeedsRestart())
    return warning("daemon", "it started before the last update, and runs the old code", "wt daemon restart");
  if (pid !== null) return ok("daemon", `running as process ${pid}`);
  if (queued > 0) return warning("daemon", `not running, with ${counted(queued, "job")} queued`, "wt daemon start");
  return ok("daemon", "not running, and no job is waiting");
}
