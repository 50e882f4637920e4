import type { Repo } from "../git/repo.ts";
import { preferredRows } from "../rows/choose.ts";
import type { PillFacts } from "../rows/rows.ts";
import { forecastConflicts, rivalsOf } from "./conflicts/forecast.ts";
import { rowKey } from "./row.ts";
import { readStates, type TaskState } from "./status/status.ts";

/** Brings the pills of a repo's cmux rows up to date. It never fails its caller, whose own work matters more. */
export async function refreshPills(repo: Repo, known?: TaskState[]): Promise<void> {
  try {
    await preferredRows().pills?.(await readPills(repo, known ?? (await readStates(repo))));
  } catch {}
}

/** One for each state, in order. */
export async function readPills(repo: Repo, states: TaskState[]): Promise<PillFacts[]> {
  const forecast = states.some(({ task }) => task.hasRow) ? await forecastConflicts(repo, states) : null;
  // An old git only tells which files overlap, and an overlap is not yet a conflict.
  const certain = forecast?.overlaps_only ? null : forecast;
  return states.map(({ task, standing, changes }) => ({
    key: rowKey(task),
    ahead: standing.merged === "no" ? standing.ahead : 0,
    dirty: changes?.length ?? null,
    conflicts: [
      ...(certain?.base.some((entry) => entry.task === task.name) ? [standing.base?.name ?? "its base"] : []),
      ...(certain ? rivalsOf(certain, task.name).map((rival) => rival.task) : []),
    ],
  }));
}
