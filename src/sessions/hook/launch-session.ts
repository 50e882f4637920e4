import { holdersOf, runKey } from "../../model/leases.ts";
import type { Session } from "../../model/sessions.ts";
import { ancestors } from "../../platform/process-identity.ts";
import { taskAround, updateTask } from "../../tasks/task.ts";

/** Makes `wt run` resume this session, if it is the one that `wt run` started: `/clear` gives that a new id. */
export function keepLaunchCurrent({ id, process: agent, home: worktree }: Session): void {
  const task = taskAround(worktree);
  if (!task?.launch) return;
  const occupants = new Map(holdersOf(task).map(({ pid, key }) => [pid, key]));
  // An agent that the task's agent started meets that agent's session first.
  const starter = [...ancestors()].find(({ pid }) => pid !== agent?.pid && occupants.has(pid));
  if (starter && occupants.get(starter.pid) === runKey(task))
    updateTask(task, { launch: { ...task.launch, session: id } });
}
