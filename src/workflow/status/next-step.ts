import type { Status } from "../../model/status.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import type { TaskLine } from "./listing.ts";

/** The command that a person most likely wants for this task, or with no task at all. Pure. */
export function suggestedCommand(
  task: Pick<TaskLine, "name" | "status" | "permission" | "autopilot"> | undefined,
): string {
  if (!task) return 'wt new <name> -p "<brief>"';
  const name = shellQuote(task.name);
  const steps: Record<Status, string> = {
    waiting: task.permission ? `wt answer ${name} yes|no` : `wt attach ${name}`,
    blocked: `wt show ${name}`,
    ready: task.autopilot === "land" ? `wt wait ${name} --until landed` : `wt land ${name}`,
    working: `wt wait ${name}`,
    reviewing: `wt wait ${name}`,
    idle: `wt send ${name} "<message>"`,
    planned: "wt task list",
    landed: "wt prune",
  };
  return steps[task.status];
}
