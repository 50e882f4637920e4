import { openContest } from "../../model/attempts.ts";
import type { Status } from "../../model/status.ts";
import { storedTask } from "../../model/tasks.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import type { TaskLine } from "./listing.ts";

/** The command that a person most likely wants for this task, or with no task at all. */
export function suggestedCommand(task: TaskLine | undefined): string {
  if (!task) return 'wt new <name> -p "<brief>"';
  const name = shellQuote(task.name);
  const stored = storedTask(task.id);
  const contest = stored && openContest(stored);
  const choose = contest ? `wt compare ${shellQuote(contest)}` : `wt land ${name}`;
  const steps: Record<Status, string> = {
    waiting: task.permission ? `wt answer ${name} yes|no` : `wt attach ${name}`,
    blocked: `wt show ${name}`,
    ready: task.autopilot === "land" ? `wt wait ${name} --until landed` : choose,
    working: `wt wait ${name}`,
    reviewing: `wt wait ${name}`,
    idle: `wt send ${name} "<message>"`,
    planned: "wt task list",
    landed: task.agent_state === "idle" ? `wt rm ${name} --close` : "wt prune",
  };
  return steps[task.status];
}
