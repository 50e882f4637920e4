// Brings the daemon back after a reboot, if anything is waiting for it.

import { selectJobs } from "../jobs/queue/records.ts";
import { liveDaemon } from "../model/daemon.ts";
import { isPiloted, selectTasks } from "../model/tasks.ts";
import { store } from "../platform/store/store.ts";
import { DAEMON_DEFAULTS, startDaemon } from "./control.ts";

/** One that died is started as it was. */
export async function reviveDaemon(): Promise<"started" | "running" | "not-needed"> {
  if (liveDaemon()) return "running";
  const dead = store().query<{ options: string }, []>("SELECT options FROM daemon").get();
  const hasWork =
    selectJobs("WHERE finished_at IS NULL AND held = 0 LIMIT 1").length > 0 ||
    selectTasks("WHERE phase != 'removed'").some(isPiloted);
  if (!dead && !hasWork) return "not-needed";
  const { started } = await startDaemon({ ...DAEMON_DEFAULTS, ...JSON.parse(dead?.options ?? "{}") });
  return started ? "started" : "running";
}
