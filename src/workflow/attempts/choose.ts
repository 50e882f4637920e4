// The autopilot's choice among attempts: once none can get any further, the best of those that have passed.

import type { Repo } from "../../git/repo.ts";
import { changeTask, type StoredTask } from "../../model/tasks.ts";
import { readState } from "../../tasks/status/status.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import { hasFinished, isStopped } from "../author.ts";
import { currentVerdict, statusWithoutGit } from "../status/facts.ts";
import { tipOf } from "../work.ts";
import { measure } from "./measure.ts";
import { rankAttempts } from "./rank.ts";
import { CHOSEN, chosenAmong, contestOf, isOutdone } from "./standing.ts";

/** Records the choice, and returns it. Null while there is none to make. A choice stands until that attempt is stuck. */
export async function chooseAttempt(repo: Repo, one: StoredTask): Promise<{ task: Task; rule: string } | null> {
  const contest = contestOf(one).flatMap(({ id }) => taskWithId(repo, id) ?? []);
  if (contest.length === 0 || contest.some(isOutdone)) return null;
  const progress = new Map(await Promise.all(contest.map(async (task) => [task, await progressOf(task)] as const)));
  const chosen = chosenAmong(contest);
  if ((chosen && progress.get(chosen) !== "out") || [...progress.values()].includes("under way")) return null;

  const passed = contest.filter((task) => progress.get(task) === "passed");
  const entrants = passed.map(async (task) => ({
    ...{ task, verdict: "ready" as const, checks: [], judge: null },
    ...(await measure(await readState(task))),
  }));
  const [best] = rankAttempts(await Promise.all(entrants));
  if (!best) return null;
  const rule = best.rule
    ? `chosen for ${best.rule}, from the ${passed.length} of ${contest.length} attempts that passed`
    : `chosen as the only one of ${contest.length} attempts that passed`;
  changeTask(best.task.id, CHOSEN, rule);
  return { task: best.task, rule };
}

/** One that waits for an answer is still under way, unless the person has stopped it. */
async function progressOf(task: Task): Promise<"under way" | "passed" | "out"> {
  if (!hasFinished(task)) {
    const { status } = statusWithoutGit(task, null);
    const isActive = status === "working" || status === "reviewing";
    return status === "blocked" || (!isActive && isStopped(task)) ? "out" : "under way";
  }
  const verdict = currentVerdict(task, (await tipOf(task)) ?? "");
  // The loop has no verdict on one that has neither an agent nor a commit.
  if (!verdict) return isStopped(task) ? "out" : "under way";
  return verdict.kind === "blocked" ? "out" : verdict.fact === "passed" ? "passed" : "under way";
}
