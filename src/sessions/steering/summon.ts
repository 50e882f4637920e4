import { stateDir, toolPath } from "../../platform/paths.ts";
import { startDetached } from "../../platform/process.ts";
import { TREE_VARIABLE } from "../../platform/process-tree.ts";
import { SESSION_VARIABLES } from "../../runtimes/runtimes.ts";

/** Starts the task's courier, which leaves at once if it has one. It belongs to no job or session of the caller's. */
export function summonCourier(task: string): void {
  const inherited = [...SESSION_VARIABLES, TREE_VARIABLE, "WT_JOB_ID", "WT_NAME", "WT_REPO", "WT_PORT"];
  const env = { ...Object.fromEntries(inherited.map((name) => [name, undefined])), WT_HOME: stateDir() };
  startDetached([toolPath("wt"), "session", "attend", task], { cwd: "/", env });
}
