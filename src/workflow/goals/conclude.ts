// What follows a landing, whoever made it: the task's owner lets go, and its goal moves on.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import type { Landed } from "../../landing/landed.ts";
import { finalLanding, isStillLanded, lastLanding } from "../../landing/landed.ts";
import { titledTasks } from "../../model/goals.ts";
import { isInSet } from "../../model/sets.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { changeTask, isPiloted, selectTasks } from "../../model/tasks.ts";
import { messageOf } from "../../platform/errors.ts";
import { isMerged, readStanding } from "../../tasks/status/standing.ts";
import { taskWithId } from "../../tasks/task.ts";
import { afterLanding } from "../after-landing.ts";
import { workOn } from "../work.ts";
import { runTask } from "./start.ts";

/** Returns what it did, as remarks. */
export async function concludeLanded(repo: Repo, { startNext }: { startNext: boolean }): Promise<string[]> {
  const remarks: string[] = [];
  for (const stored of tasksUnderWay(repo)) {
    // The autopilot of a set goes on until its last member has landed.
    if (stored.phase === "open" && isPiloted(stored) && isInSet(stored)) continue;
    const landed = lastLanding(stored);
    if (!landed || !(await isLastHead(repo, stored, landed))) continue;
    const others = await afterLanding(repo, stored);
    // The next task starts first, so that a crash in between cannot end the goal.
    const started = startNext ? await startSuccessor(repo, stored) : [];
    changeTask(stored.id, "concluded", "", {
      concluded: true,
      owned_at: null,
      verdict: null,
      autopilot: stored.autopilot && "off",
    });
    remarks.push(`${stored.name}: merged into ${landed.base} as ${landed.commit.slice(0, 7)}`, ...others, ...started);
  }
  return remarks;
}

/** Those that jobs have worked on or that are on autopilot, and that have yet to land. */
export function tasksUnderWay(repo: Repo): StoredTask[] {
  const isLooped = "title IS NOT NULL OR details ->> 'autopilot' IN ('fix', 'land')";
  return selectTasks(
    `WHERE repo = ? AND phase != 'planned' AND details ->> 'concluded' IS NOT 1 AND (${isLooped}) ORDER BY "group" IS NULL, position, rowid`,
    repo.root,
  );
}

/** False for a task that has been given more work since, or whose changes the base does not hold. */
async function isLastHead(repo: Repo, stored: StoredTask, landed: Landed): Promise<boolean> {
  const task = taskWithId(repo, stored.id);
  if (!task) return finalLanding(repo, stored) !== null && (await isStillLanded(repo, landed));
  const standing = await readStanding(task, await readRefs(repo));
  return workOn(task).atWork.length === 0 && standing.tip?.commit === landed.head && isMerged(standing);
}

/** A later task may build on any earlier one, so it waits for all that are under way. */
async function startSuccessor(repo: Repo, { id, group, owner, base }: StoredTask): Promise<string[]> {
  const next = titledTasks(repo.root).find(
    (task) => group !== null && task.group === group && task.phase === "planned",
  );
  const isBusy = tasksUnderWay(repo).some(
    (other) => other.group === group && other.id !== id && taskWithId(repo, other.id),
  );
  if (!next || !owner || isBusy || isPiloted(next)) return [];
  try {
    const { job, remarks } = await runTask(repo, next, { owner, base: base ?? undefined });
    return [`${next.name}: started as ${job.id}`, ...remarks];
  } catch (error) {
    return [noteFailedStart(next, error)];
  }
}

/** Returns a remark. */
export function noteFailedStart({ id, name, verdict }: StoredTask, error: unknown): string {
  const reason = `could not start: ${messageOf(error)}`;
  if (verdict?.reason !== reason)
    changeTask(id, "judged", reason, { verdict: { kind: "trouble", reason, head: "", job: 0 } });
  return `${name}: ${reason}`;
}
