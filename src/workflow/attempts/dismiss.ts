// Once an attempt has landed, its rivals are stopped and removed. All of their work is kept for `wt restore`.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import { cancelJob } from "../../jobs/queue/control.ts";
import { isActive } from "../../jobs/queue/job.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { forgetPull, pullOf } from "../../landing/pull-request/record.ts";
import type { LandRequest } from "../../landing/route.ts";
import { otherAttempts } from "../../model/attempts.ts";
import { changeTask, editTask, type StoredTask } from "../../model/tasks.ts";
import { messageOf } from "../../platform/errors.ts";
import { acquireLock } from "../../platform/lock.ts";
import { listSome } from "../../platform/text.ts";
import { stopAgent } from "../../sessions/steering/stop.ts";
import { removeTask } from "../../tasks/removal/remove.ts";
import { childrenOf } from "../../tasks/stack.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import { isOutdone, PASSED_OVER } from "./standing.ts";

export type Clearing = Pick<LandRequest, "keep" | "cwd">;

/** Safe to repeat. Returns remarks: a rival that must stay gets one, and is not tried again. */
export async function dismissRivals(repo: Repo, winner: StoredTask, { keep, cwd }: Clearing): Promise<string[]> {
  if (!otherAttempts(winner).some(isOutdone)) return [];
  using _lock = await acquireLock(coppiceDir(repo, "locks", `attempts-${winner.group}`), Number.POSITIVE_INFINITY);
  const rivals = otherAttempts(winner).flatMap((rival) => (isOutdone(rival) && taskWithId(repo, rival.id)) || []);
  for (const { id, autopilot, owner } of rivals) if (autopilot || owner) editTask(id, { autopilot: "off" });
  const remarks: string[] = [];
  for (const rival of rivals) {
    if (!keep) remarks.push(...(await dismiss(rival, cwd)));
    changeTask(rival.id, PASSED_OVER, `${winner.name} landed in its place`);
  }
  return remarks;
}

async function dismiss(rival: Task, cwd: string | undefined): Promise<string[]> {
  const { name } = rival;
  const closed: string[] = [];
  const kept = (why: string): string[] => [...closed, `${why} Remove it later with: wt rm ${name} --force`];
  try {
    const children = listSome(childrenOf(rival).map((child) => child.name));
    if (children) return kept(`Kept its rival "${name}": it is the base of ${children}.`);
    if (existsSync(join(rival.gitDir, "locked"))) return kept(`Kept its rival "${name}": git has it locked.`);
    // Cancelling one job can settle another.
    for (let job = jobsOfTask(rival).findLast(isActive); job; job = jobsOfTask(rival).findLast(isActive))
      await cancelJob(job.id);
    await stopAgent(rival);
    closed.push(...(await closeItsPull(rival)));
    const { remarks } = await removeTask(rival, { force: true, cwd });
    return [`Removed its rival ${name} (undo: wt restore ${name}).`, ...closed, ...remarks];
  } catch (error) {
    return kept(messageOf(error));
  }
}

/** Its branch stays on GitHub, and a restored attempt gets a new pull request. */
async function closeItsPull(rival: Task): Promise<string[]> {
  const pull = pullOf(rival);
  if (!pull || pull.borrowed || (pull.seen?.state ?? "open") !== "open") return [];
  try {
    const github = await (await import("../../github/remote.ts")).requireGitHubRemote(rival.repo);
    await (await import("../../github/pulls.ts")).closePull(github, pull.number);
    forgetPull(rival);
    return [`Closed #${pull.number}, the pull request of ${rival.name}.`];
  } catch (error) {
    return [`The pull request of ${rival.name} is still open: ${messageOf(error)} Run: gh pr close ${pull.number}`];
  }
}
