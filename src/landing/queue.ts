// Lands several tasks, one after another. One that cannot land does not stop the rest.

import type { Repo } from "../git/repo.ts";
import { isInSet, setRecords } from "../model/sets.ts";
import type { StoredTask } from "../model/tasks.ts";
import { storedTask } from "../model/tasks.ts";
import { explained, failed } from "../platform/errors.ts";
import { shellLine } from "../platform/shell-quote.ts";
import { explainAbsence } from "../tasks/absence.ts";
import { forecastConflicts } from "../tasks/conflicts/forecast.ts";
import { isBeingRehearsed } from "../tasks/journal.ts";
import { recoverRepo } from "../tasks/recovery.ts";
import { followParents } from "../tasks/stack.ts";
import { managedTasks, stackOf } from "../tasks/stacks/members.ts";
import { parentsFirst, parentsFrom, under } from "../tasks/stacks/shape.ts";
import { isMerged } from "../tasks/status/standing.ts";
import { readStates, type TaskState } from "../tasks/status/status.ts";
import { findRecord, findTask, refreshTask, type Task, taskWithId } from "../tasks/task.ts";
import { confirmLandings, finalLanding, isStillLanded, lastLanding } from "./landed.ts";
import { type LandingReport, reportOf, reportOnSet } from "./report.ts";
import type { Earlier, LandRequest, Route } from "./route.ts";
import { afterParent } from "./stacks/after-parent.ts";

/** Every task with something to land, in the forecast's order, and a stack from the bottom. One made by hand in another place is left alone. */
export async function landableNames(repo: Repo): Promise<string[]> {
  await confirmLandings(repo);
  await recoverRepo(repo);
  const tasks = (await managedTasks(repo)).filter(({ name }) => !isBeingRehearsed(repo, name));
  const states = await readStates(repo, tasks);
  const { order } = await forecastConflicts(repo, states);
  const parents = parentsFrom(states.map(({ task, parent }) => ({ name: task.name, parent })));
  // The forecast leaves out a task that has landed but is still here, one that it cannot compare, and an empty parent.
  const namesOf = (chosen: TaskState[]): string[] => chosen.map(({ task }) => task.name);
  const landed = namesOf(states.filter(hasLanded));
  const rest = [...namesOf(states.filter(({ standing }) => standing.merged === "?")), ...order];
  const withParents = rest.flatMap((name) => [...under(parents, name), name]);
  return [...new Set([...landed, ...parentsFirst(parents, withParents)])];
}

/** The stacks of these tasks, each from the bottom. One that has landed in its parent is cleared away before that goes. */
export async function stackNames(repo: Repo, named: string[]): Promise<string[]> {
  const names: string[] = [];
  for (const name of named) {
    const states = await readStates(repo, await stackOf(repo, name, "line"));
    const all = [...states.filter(hasLanded), ...states].map(({ task }) => task.name);
    names.push(...(all.length > 0 ? all : [name]));
  }
  return [...new Set(names)];
}

function hasLanded({ task, standing }: TaskState): boolean {
  return isMerged(standing) && lastLanding(task)?.head === standing.tip?.commit;
}

/** A task never lands in a parent that came before it in the queue: it follows that one into its base, or waits. */
export async function* landQueue(
  repo: Repo,
  names: string[],
  route: Route,
  request: LandRequest,
): AsyncGenerator<LandingReport> {
  // A misspelt name stops everything before anything has landed; a rerun after a crash names tasks that are gone.
  await followParents(repo);
  const known = new Map(names.map((name) => namedTask(repo, name)).map((task) => [task.id, task]));
  const earlier: Earlier = new Map();
  for (const task of known.values()) {
    const { id, name } = task;
    request.signal?.throwIfAborted();
    const onProgress = (step: string): void => request.onProgress?.(`${name}: ${step}`);
    const report = await landOne(repo, { id, name }, route, { ...request, onProgress, earlier });
    earlier.set(id, report);
    for (const member of setRecords(task)) {
      const part = report.set?.find(({ repo }) => repo === member.root);
      if (part) earlier.set(member.id, ["landed", "ready"].includes(report.outcome) ? part : report);
    }
    yield report;
  }
}

function namedTask(repo: Repo, name: string): StoredTask {
  const live = findTask(repo, name);
  const removed = live ? undefined : findRecord(repo, name);
  if (removed && finalLanding(repo, removed)) return removed;
  return live ?? explainAbsence(repo, name);
}

async function landOne(
  repo: Repo,
  { id, name }: Pick<Task, "id" | "name">,
  route: Route,
  request: LandRequest,
): Promise<LandingReport> {
  const blank = {
    name,
    base: null,
    commit: null,
    removed: false,
    pull_request: null,
    reasons: [],
    remarks: [],
    gate: null,
    checks: [],
  };
  try {
    const stored = taskWithId(repo, id) ? undefined : storedTask(id);
    const gone = stored && finalLanding(repo, stored);
    if (gone && !(await isStillLanded(repo, gone))) {
      const cause = `"${name}" landed as ${gone.commit.slice(0, 7)}, but ${gone.base} no longer holds its changes.`;
      throw failed("not-landed", cause, `To land them again, first run: wt restore ${name}`);
    }
    if (gone) {
      const rest = setRecords(stored).find(({ phase }) => phase === "open");
      const remarks = [`"${name}" had landed already.`];
      if (rest) remarks.push(`The rest of its set is left: ${shellLine(["wt", "land", rest.name, "-r", rest.root])}`);
      return { ...blank, outcome: "landed", base: gone.base, commit: gone.commit, removed: true, remarks };
    }
    const live = refreshTask({ repo, id, name });
    // The members of a set are placed as each is staged.
    const placed = isInSet(live) ? { task: live, remarks: [] } : await afterParent({ task: live, route, request });
    if ("reason" in placed) return { ...blank, outcome: "pending", base: live.base, reasons: [placed.reason] };
    const { task, remarks } = placed;
    const landing = await route.land(task, request);
    const report = {
      ...reportOf({ task, route }, landing),
      name,
      base: placed.base ?? landing.base,
      remarks: [...remarks, ...landing.remarks],
    };
    return landing.set ? reportOnSet(landing.set, report) : report;
  } catch (error) {
    request.signal?.throwIfAborted();
    return { ...blank, outcome: "failed", reasons: [explained(error)] };
  }
}
