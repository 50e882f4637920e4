import { stateDir, toolPath } from "../../platform/paths.ts";
import { startDetached } from "../../platform/process.ts";

/** Starts the task's courier, which leaves at once if it has one. It belongs to no job or session of the caller's. */
export function summonCourier(task: string): void {
  startDetached([toolPath("wt"), "session", "attend", task], { cwd: "/", env: { WT_HOME: stateDir() } });
}
