// Lands several tasks, one after another. One that cannot land does not stop the rest.

import { readGitConfig } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import type { StoredTask } from "../model/tasks.ts";
import { storedTask, storedTaskNamed } from "../model/tasks.ts";
import { asWtError, failed } from "../platform/errors.ts";
import { isWithin } from "../platform/paths.ts";
import { explainAbsence } from "../tasks/absence.ts";
import { forecastConflicts } from "../tasks/conflicts/forecast.ts";
import { worktreesFolder } from "../tasks/create/create.ts";
import { followParents } from "../tasks/stack.ts";
import { readStates } from "../tasks/status/status.ts";
import { findTask, refreshTask, type Task, taskWithId } from "../tasks/task.ts";
import type { Check } from "./gate/facts.ts";
import type { Gate } from "./gate/gate.ts";
import { confirmLandings, finalLanding, isStillLanded, lastLanding } from "./landed.ts";
import { pullOf } from "./pull-request/record.ts";
import type { Landing, LandRequest, Route } from "./route.ts";

/** As `wt land --json` prints it. */
export type LandingReport = {
  name: string;
  outcome: Landing["outcome"] | "failed";
  base: string | null;
  commit: string | null;
  removed: boolean;
  pull_request: { number: number; url: string } | null;
  /** Why it did not land. */
  reasons: string[];
  remarks: string[];
  gate: Gate | null;
  checks: Check[];
};

/** Every task with something to land, in the forecast's order. One made by hand in another place is left alone. */
export async function landableNames(repo: Repo): Promise<string[]> {
  const [all, config] = await Promise.all([readStates(repo), readGitConfig(repo.root), confirmLandings(repo)]);
  const folder = worktreesFolder(repo, config);
  const states = all.filter(({ task }) => task.createdAt !== null || isWithin(task.path, folder));
  const { order } = await forecastConflicts(repo, states);
  // The forecast leaves out a task that has landed but is still here, and one that it cannot compare.
  const others = states.filter(
    ({ task, standing }) => standing.merged === "?" || lastLanding(task)?.head === (standing.tip?.commit ?? ""),
  );
  const names = [...new Set([...others.map(({ task }) => task.name), ...order])];
  const tasks = new Map(states.map(({ task }) => [task.name, task]));
  const height = (name: string): number => stackHeight(tasks.get(name), [...tasks.values()]);
  return names.sort((a, b) => height(b) - height(a));
}

export async function* landQueue(
  repo: Repo,
  names: string[],
  route: Route,
  request: LandRequest,
): AsyncGenerator<LandingReport> {
  // A misspelt name stops everything before anything has landed; a rerun after a crash names tasks that are gone.
  await followParents(repo);
  const known = new Map(names.map((name) => namedTask(repo, name)).map((task) => [task.id, task]));
  for (const { id, name } of known.values()) {
    request.signal?.throwIfAborted();
    yield await landOne(repo, { id, name }, route, {
      ...request,
      onProgress: (step) => request.onProgress?.(`${name}: ${step}`),
    });
  }
}

function namedTask(repo: Repo, name: string): StoredTask {
  const live = findTask(repo, name);
  const removed = live ? undefined : storedTaskNamed(repo.root, name);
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
      const remarks = [`"${name}" had landed already.`];
      return { ...blank, outcome: "landed", base: gone.base, commit: gone.commit, removed: true, remarks };
    }
    const task = refreshTask({ repo, id, name });
    const { reviews: _, ...landing } = await route.land(task, request);
    const pull = route.name === "pull-request" ? pullOf(task) : null;
    return {
      ...blank,
      ...landing,
      pull_request: pull && { number: pull.number, url: pull.url },
      reasons: landing.gate?.reasons ?? [],
    };
  } catch (error) {
    request.signal?.throwIfAborted();
    const { message, details } = asWtError(error);
    return { ...blank, outcome: "failed", reasons: [`${message} ${details.next}`] };
  }
}

/** How many tasks lie under this one. A task that is based on another must land in it first. */
function stackHeight(task: Task | undefined, others: Task[]): number {
  const below = others.find(({ branch }) => branch !== null && branch === task?.base);
  return below
    ? 1 +
        stackHeight(
          below,
          others.filter((other) => other !== below),
        )
    : 0;
}
