import type { Work } from "../../landing/gate/facts.ts";
import type { Task } from "../../tasks/task.ts";

/** What agents have done on a task's branch. The store has no jobs yet. */
export function workOn(_task: Task): Work {
  return { activeJobs: [], authors: [], reviews: [] };
}
