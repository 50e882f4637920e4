// All that is known of one task, as `wt show --json` prints it.

import { unlessUnfetched } from "../../git/partial.ts";
import { pullOf } from "../../landing/pull-request/record.ts";
import { briefOf } from "../../model/tasks.ts";
import { firstLine } from "../../platform/text.ts";
import { forecastConflicts, rivalsOf } from "../../tasks/conflicts/forecast.ts";
import { findRow } from "../../tasks/row.ts";
import { readViolations } from "../../tasks/scope-audit.ts";
import { leadTask } from "../../tasks/set.ts";
import { readCommits, readDiff } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { pathsOf } from "../../tasks/uncommitted.ts";
import { workOn } from "../work.ts";
import { judgeState } from "./facts.ts";
import { lineOf } from "./listing.ts";

export type TaskReport = Awaited<ReturnType<typeof readReport>>;

export async function readReport(task: Task, withDiff: boolean) {
  const [state, row] = await Promise.all([readState(task), findRow(leadTask(task))]);
  const comparable = state.standing.merged !== "?";
  const [commits, diffstat, diff, violations, conflicts, judged] = await Promise.all([
    readCommits(state),
    comparable ? unlessUnfetched(task.repo, readDiff(state, ["--stat"])) : "",
    comparable && withDiff ? readDiff(state) : undefined,
    readViolations(state),
    readConflicts(task),
    judgeState(state),
  ]);
  if (judged.problem) throw judged.problem;
  const brief = briefOf(task);
  const pull = pullOf(task);
  return {
    ...lineOf(judged),
    title: task.name,
    task: firstLine(brief),
    brief,
    model: task.model,
    row,
    pull_request: pull && { number: pull.number, url: pull.url },
    scope: task.scope,
    verify: task.verify,
    dirty_files: (state.changes ?? []).map(({ path, state }) => ({ path, state })),
    notes: pathsOf(state.notes),
    scope_violations: violations,
    conflicts,
    gate: judged.gate,
    reviews: [...new Map(workOn(task).reviews.map((review) => [review.reviewer, review])).values()],
    commits,
    diffstat: diffstat ?? "",
    diff,
  };
}

async function readConflicts({ repo, name }: Task) {
  const forecast = await unlessUnfetched(repo, forecastConflicts(repo, undefined, name));
  if (!forecast) return { base: [], tasks: [], overlaps_only: true as const };
  const base = forecast.base.find(({ task }) => task === name)?.paths ?? [];
  return { base, tasks: rivalsOf(forecast, name), overlaps_only: forecast.overlaps_only };
}
