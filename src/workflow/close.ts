import { clearAway } from "../landing/landed.ts";
import type { Landing, LandRequest, Route } from "../landing/route.ts";
import { messageOf } from "../platform/errors.ts";
import { stopAgent } from "../sessions/steering/stop.ts";
import type { Task } from "../tasks/task.ts";
import { refreshTask } from "../tasks/task.ts";

/** With `close`, an idle agent is ended once its task has landed, so that the task can be removed. Safe to repeat. */
export async function landAndClose(task: Task, route: Route, request: LandRequest, close: boolean): Promise<Landing> {
  if (!close || request.dryRun) return route.land(task, request);
  const landing = await route.land(task, { ...request, keep: true });
  if (landing.outcome !== "landed") return landing;
  try {
    await stopAgent(task, { onlyIfIdle: true });
  } catch (error) {
    return { ...landing, remarks: [...landing.remarks, `Its agent was not closed: ${messageOf(error)}`] };
  }
  const { removed, remarks } = await clearAway(refreshTask(task), request);
  return { ...landing, removed, remarks: [...landing.remarks, ...remarks] };
}
