// A repo as the page lists it: the survey joined to what git last said, in the order that a person should look.

import { isActive } from "../../jobs/queue/job.ts";
import { groupOf } from "../../model/groups.ts";
import { memberLabel, setRecords } from "../../model/sets.ts";
import { withTilde } from "../../platform/paths.ts";
import { permissionOf } from "../../sessions/steering/requests.ts";
import { repoName } from "../../tasks/repos.ts";
import { statusOf, statusWithoutGit } from "../../workflow/status/facts.ts";
import type { RepoGroup, TaskRow } from "../protocol.ts";
import { activityOf, needOf, needsOutside } from "./activity.ts";
import type { RepoWatch } from "./repo-watch.ts";
import type { RepoSurvey, TaskSurvey } from "./survey.ts";

/** `landings` holds the step that each landing has reached, by the task's id. */
export function repoGroupOf(surveyed: RepoSurvey, watch: RepoWatch, landings: Map<string, string>): RepoGroup {
  const { repo, tasks, sessions, jobs, paused, removed, unread } = surveyed;
  const names = new Set(tasks.map(({ task }) => task.name));
  const pairs = watch.forecast?.pairs.filter(({ a, b }) => names.has(a) && names.has(b)) ?? [];
  const stuck = new Set(watch.forecast?.base.map(({ task }) => task)).intersection(names);
  const rivals = Map.groupBy(
    pairs.flatMap(({ a, b }) => [a, b]),
    (name) => name,
  );
  const problem = surveyed.problem ?? watch.problems.reading ?? watch.problems.forecast ?? null;
  const rowOf = (one: TaskSurvey): TaskRow => {
    const { id, name, path, branch, missing } = one.task;
    const entry = watch.entries.get(name);
    const known = entry?.reading?.state.task.id === id ? entry.reading : null;
    const status = known ? statusOf(known) : statusWithoutGit(one.task, "reading…");
    const need = needOf(status, one);
    return {
      id,
      status: status.status,
      reason: status.reason,
      name,
      path: withTilde(path),
      branch,
      missing,
      activity: activityOf(one, need),
      need,
      permission: permissionOf(one.task),
      agent: one.task.agent,
      attempts: groupOf(one.task, "attempts")?.name ?? null,
      set: setRecords(one.task).flatMap((member) =>
        member.phase === "open"
          ? { repo: member.root, task: member.name, id: member.id, label: memberLabel(member) }
          : [],
      ),
      sessions: one.sessions.filter(({ state }) => state !== "exited"),
      workers: [...new Set(one.jobs.filter(isActive).map(({ agent }) => agent))],
      unread: one.unread,
      conflicts: { base: stuck.has(name), tasks: rivals.get(name)?.length ?? 0 },
      git: known?.summary ?? null,
      problem: entry?.problem ?? null,
      landing: landings.get(id) ?? null,
    };
  };
  return {
    root: repo.root,
    name: repoName(repo),
    label: withTilde(repo.root),
    tasks: tasks.map(rowOf).sort((a, b) => rank(a) - rank(b)),
    needs: needsOutside(sessions, paused),
    collisions: pairs.length + stuck.size,
    active_jobs: jobs.filter(isActive).length,
    removed,
    unread,
    problem,
  };
}

/** Two repos of one name go by their paths. */
export function toldApart(groups: RepoGroup[]): RepoGroup[] {
  const named = Map.groupBy(groups, ({ name }) => name);
  return groups.map((group) => (named.get(group.name)?.length === 1 ? group : { ...group, name: group.label }));
}

/** Repos in which someone waits come first; otherwise they keep their order. */
export function byNeed(groups: RepoGroup[]): RepoGroup[] {
  const waits = ({ needs, tasks }: RepoGroup): number => Number(needs.length > 0 || tasks.some(({ need }) => need));
  return groups.toSorted((a, b) => waits(b) - waits(a));
}

/** Working and idle rank alike, or rows would change places at every turn of an agent. */
function rank({ activity, status }: TaskRow): number {
  if (activity === "waiting") return 0;
  if (status === "ready") return 1;
  return activity === null || activity === "exited" ? 3 : 2;
}
