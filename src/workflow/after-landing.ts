// What a landing means for other tasks: an attempt's rivals go, and a task whose revert has landed comes back.

import type { Repo } from "../git/repo.ts";
import type { StoredTask } from "../model/tasks.ts";
import type { Clearing } from "./attempts/dismiss.ts";

/** Safe to repeat. Returns remarks. */
export async function afterLanding(repo: Repo, task: StoredTask, clearing: Clearing = {}): Promise<string[]> {
  if (task.reverts) return (await import("./unland/bring-back.ts")).afterRevert(repo, task);
  return task.group === null ? [] : (await import("./attempts/dismiss.ts")).dismissRivals(repo, task, clearing);
}
