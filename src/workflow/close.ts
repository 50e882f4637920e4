import { clearAway } from "../landing/landed.ts";
import type { Landing, LandRequest, MemberLanding, Route } from "../landing/route.ts";
import { landTogether } from "../landing/set/together.ts";
import { liftChildren } from "../landing/stacks/lift.ts";
import { isInSet, memberLabel } from "../model/sets.ts";
import { changeTask, isPiloted } from "../model/tasks.ts";
import { messageOf } from "../platform/errors.ts";
import { isWithin, realPath } from "../platform/paths.ts";
import { transaction } from "../platform/store/store.ts";
import { stopAgent } from "../sessions/steering/stop.ts";
import { leadTask, liveSet } from "../tasks/set.ts";
import type { Task } from "../tasks/task.ts";
import { refreshTask } from "../tasks/task.ts";
import { linkPullsOf, outcomeOfSet, partsOf } from "./set.ts";

/** With `close`, an idle agent is ended once its task has landed, so that the task can be removed. Safe to repeat. */
export async function landAndClose(task: Task, route: Route, request: LandRequest, close: boolean): Promise<Landing> {
  if (isInSet(task)) return landSet(task, route, request, close);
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

/** No member is removed until all have landed, and the named one goes last, so the same command can always finish. */
async function landSet(named: Task, route: Route, request: LandRequest, close: boolean): Promise<Landing> {
  const set = await landTogether(await partsOf(named, route, request));
  const remarks = request.dryRun ? [] : await linkPullsOf(set);
  const outcome = outcomeOfSet(set.map(({ landing, error }) => (error ? "pending" : landing.outcome)));
  const isNamed = ({ task }: MemberLanding): number => Number(task.id === named.id);

  if (outcome === "landed" && !request.dryRun) {
    // An agent is ended only when it has nothing left to work on.
    if (close && set.length === liveSet(named).length) {
      await stopAgent(leadTask(named), { onlyIfIdle: true }).catch((error: unknown) =>
        remarks.push(`Its agent was not closed: ${messageOf(error)}`),
      );
    }
    const inside = set.find(({ task }) => request.cwd !== undefined && isWithin(realPath(request.cwd), task.path));
    const staying = inside ? `you are inside ${memberLabel(inside.task)}'s` : null;
    if (staying && !request.keep)
      remarks.push(`Kept the worktrees of "${named.name}": ${staying}. Remove them later with: wt rm ${named.name}`);
    for (const member of set.toSorted((a, b) => isNamed(a) - isNamed(b))) {
      // Left on a member that had nothing to land, a task would later be merged into that, and go no further.
      if (member.landing.outcome === "empty")
        remarks.push(...(await liftChildren(member.task)).map((text) => `${memberLabel(member.task)}: ${text}`));
      const cleared = await clearAway(refreshTask(member.task), { ...request, keep: request.keep || !!staying });
      member.landing = { ...member.landing, ...cleared, remarks: [...member.landing.remarks, ...cleared.remarks] };
    }
    transaction(() => {
      for (const { task } of set)
        if (isPiloted(task)) changeTask(task.id, "concluded", "", { concluded: true, verdict: null, autopilot: "off" });
    });
  }
  const own = set.find(isNamed)?.landing;
  if (!own) throw new Error(`The landing of "${named.name}" left it out.`);
  return { ...own, outcome, remarks, set };
}
