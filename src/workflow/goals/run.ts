// A goal on autopilot: its tasks start in order, a few at a time, each with its own agent, and land by themselves.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { coppiceDir } from "../../git/repo.ts";
import { finalLanding } from "../../landing/landed.ts";
import { groupsOf, setParallel } from "../../model/groups.ts";
import type { StoredTask, TaskDetails } from "../../model/tasks.ts";
import { changeTask, editTask, selectTasks, storedTask } from "../../model/tasks.ts";
import { failed, usage } from "../../platform/errors.ts";
import { acquireLock } from "../../platform/lock.ts";
import { transaction } from "../../platform/store/store.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { findInstalled } from "../../sessions/launcher.ts";
import { baseTips } from "../../tasks/base.ts";
import { openTask } from "../../tasks/create/open.ts";
import { openRowHere } from "../../tasks/row.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { listTasks } from "../../tasks/task.ts";
import type { AskTrust } from "../../tasks/trust.ts";
import { hasFinished } from "../author.ts";
import { requirePilotable } from "../autopilot.ts";
import { noteFailedStart, tasksUnderWay } from "./conclude.ts";
import type { ImportedGoal } from "./import.ts";
import { importGoal } from "./import.ts";
import { startOver } from "./start.ts";

export type GoalTerms = Partial<Pick<TaskDetails, "agent" | "model" | "base">> &
  Pick<TaskDetails, "verify" | "reviewers"> & { parallel: number };

/** Imports the goal, and starts its first tasks. Nothing changes if they could never land. */
export async function runGoal(
  repo: Repo,
  path: string,
  id: string | undefined,
  terms: GoalTerms,
  askTrust?: AskTrust,
): Promise<{ imported: ImportedGoal; agent: AgentName; remarks: string[] }> {
  const agent = terms.agent ?? taskSettings(repo).agent;
  if (agent === "none")
    throw usage("no-agent", "A goal's tasks need an agent, and the settings choose none.", "Name one with --agent.");
  if (!(await findInstalled(agent)))
    throw failed("no-program", `${agent} is not installed.`, "Install it, or choose another with --agent.");
  await requirePilotable(repo, terms, askTrust);
  if (terms.base && (await baseTips(repo, await readRefs(repo), terms.base)).length === 0) {
    throw failed("no-ref", `There is no base "${terms.base}".`, "See the branches with: git branch --all");
  }
  const imported = importGoal(repo, path, id);
  const tasks = pilotGoal(repo, imported.tasks, { ...terms, agent });
  return { imported: { ...imported, tasks }, agent, remarks: await advanceGoals(repo, askTrust) };
}

/** Puts each of the goal's tasks that has yet to land on autopilot. One that was removed starts over. Returns them all. */
function pilotGoal(repo: Repo, tasks: StoredTask[], { parallel, ...terms }: GoalTerms): StoredTask[] {
  const live = new Map(listTasks(repo).map((task) => [task.id, task]));
  return transaction(() =>
    tasks.map((task) => {
      if (task.group) setParallel(task.group, parallel);
      if (task.concluded || (!live.has(task.id) && finalLanding(repo, task))) return task;
      if (!live.has(task.id))
        return editTask(task.phase === "planned" ? task.id : startOver(task), {
          ...terms,
          autopilot: "land",
          verdict: null,
        });
      const { verify, reviewers } = terms;
      const rules = { ...(verify.length > 0 && { verify }), ...(reviewers.length > 0 && { reviewers }) };
      // It gets its fixes afresh, but a turn that failed or never began is not taken for finished work.
      const open = live.get(task.id);
      const autopilotAt = open && hasFinished(open) ? new Date().toISOString() : task.autopilotAt;
      return changeTask(task.id, "autopilot", "land", { ...rules, autopilot: "land", autopilotAt, verdict: null });
    }),
  );
}

/** Starts the tasks whose turn has come. One that is stuck or was removed keeps its place, since later ones may build on it. */
export async function advanceGoals(repo: Repo, askTrust?: AskTrust): Promise<string[]> {
  const remarks: string[] = [];
  const waiting = selectTasks(
    `WHERE repo = ? AND "group" IS NOT NULL AND phase != 'removed' AND details ->> 'autopilot' = 'land' AND details ->> 'hasRow' IS NOT 1 AND owner IS NULL ORDER BY position`,
    repo.root,
  );
  if (waiting.length === 0) return remarks;
  // The command and the daemon both start tasks, and each must count the other's.
  using _lock = await acquireLock(coppiceDir(repo, "locks", "goals"), Number.POSITIVE_INFINITY);
  for (const { id, parallel } of groupsOf(repo.root, "goal")) {
    const own = waiting
      .flatMap((task) => (task.group === id && storedTask(task.id)) || [])
      .filter(({ launch, hasRow }) => !launch && !hasRow);
    const room = parallel - tasksUnderWay(repo).filter(({ group }) => group === id).length;
    // An open one with no row was being started when its command was killed.
    const due = [
      ...own.filter(({ phase }) => phase === "open"),
      ...own.filter(({ phase }) => phase === "planned").slice(0, Math.max(0, room)),
    ];
    for (const plan of due) remarks.push(...(await start(repo, plan, askTrust)));
  }
  return remarks;
}

async function start(repo: Repo, plan: StoredTask, askTrust?: AskTrust): Promise<string[]> {
  try {
    const { task, remarks } = await openTask(repo, plan.id, { askTrust });
    return [`${task.name}: started`, ...remarks, ...(await openRowHere(task)).remarks];
  } catch (error) {
    return [noteFailedStart(plan, error)];
  }
}
