// Sends a task back to its author, a bounded number of times.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { lockingGit } from "../git/locking.ts";
import type { Job } from "../jobs/queue/job.ts";
import { jobWithKey } from "../jobs/queue/records.ts";
import { hasConflictMarkers } from "../jobs/run/commit.ts";
import { forgetChecks } from "../landing/gate/seen-checks.ts";
import type { RouteName } from "../landing/settings.ts";
import { takeLease } from "../model/leases.ts";
import type { LoopVerdict } from "../model/tasks.ts";
import { counted } from "../platform/text.ts";
import { requireRecipient } from "../sessions/steering/send.ts";
import { leadTask } from "../tasks/set.ts";
import type { Task } from "../tasks/task.ts";
import { unmergedFiles } from "../tasks/update-checkout.ts";
import { authorJob, canBeTold, isStopped, tellAuthor, wasTold } from "./author.ts";
import { baseOn, hasOpenBaseMerge, openBaseMerge } from "./base-merge.ts";
import type { Fault } from "./faults.ts";
import { implementRequests } from "./work.ts";

export type Progress = Pick<LoopVerdict, "kind" | "reason" | "fact">;

/** For the loop. Its rounds are counted by their keys, so a crash neither repeats nor skips one. */
export async function askForFix(
  task: Task,
  faults: Fault[],
  { route, limit, head }: { route: RouteName; limit: number; head: string | null },
): Promise<Progress> {
  const reasons = faults.map(({ summary }) => summary).join("; ");
  if (!canBeTold(task)) return { kind: "blocked", reason: `${reasons}, and it has no agent to fix that` };
  const request = authorJob(task);
  if (!request && isStopped(task)) return { kind: "blocked", reason: `${reasons}, and its agent was stopped` };
  if (!request && isDisputed(faults) && task.verdict?.head === head && task.verdict.reason.startsWith(reasons)) {
    return {
      kind: "blocked",
      reason: `${reasons}, which its agent answered with no commit. See: wt read ${task.name}`,
    };
  }
  const keyOf = (round: number): string => `fix:${task.id}:${task.autopilotAt}:${round}`;
  let rounds = request ? fixRounds(implementRequests(task)) : 0;
  while (!request && wasTold(keyOf(rounds))) rounds++;
  if (rounds >= limit) return { kind: "blocked", reason: `${reasons}, after ${counted(rounds, "fix", "fixes")}` };
  await handOver(task, faults, route, request ? fixKey(request) : keyOf(rounds));
  return { kind: "note", reason: `${reasons} (fix ${rounds + 1} of ${limit})` };
}

/** Readies the worktree for the fix, and tells its author. Returns the job, if that is how the author works. */
export async function handOver(task: Task, faults: Fault[], route: RouteName, key: string): Promise<Job | null> {
  if (!authorJob(task)) await requireRecipient(leadTask(task));
  const base = faults.some(({ needsBase }) => needsBase) && (await baseOn(route, task));
  if (base) await openBaseMerge(task, base);
  if (!authorJob(task)) await concludeBaseMerge(task);
  const told =
    route === "pull-request" && !authorJob(task)
      ? await (await import("./feedback.ts")).withLogs(task, faults)
      : faults;
  const job = await tellAuthor(task, told, key);
  // If the agent finds nothing to change, a check that failed by chance gets another run.
  forgetChecks(task);
  return job;
}

/** A second request would only repeat a review that the agent has read and left as it is. A check may pass on another run. */
export function isDisputed(faults: Fault[]): boolean {
  return faults.every(({ isReview }) => isReview);
}

/** Commits the merge that was opened for a fix, once each file in conflict has been staged, or rewritten without markers. */
export async function concludeBaseMerge(task: Task): Promise<void> {
  if (!hasOpenBaseMerge(task)) return;
  const unmerged = await unmergedFiles(task.path);
  // A binary file, or one that a side deleted, is in conflict with no marker to show it.
  const changedAt = (path: string): number =>
    lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.POSITIVE_INFINITY;
  const openedAt = changedAt(join(task.gitDir, "MERGE_MSG"));
  const isOpen = (file: string): boolean => changedAt(file) <= openedAt || hasConflictMarkers(file);
  if (unmerged.some((path) => isOpen(join(task.path, path)))) return;
  using _lease = takeLease(task, "write", "the daemon");
  const options = { cwd: task.path, gitDir: task.gitDir, refs: [`refs/heads/${task.branch}`] };
  const input = unmerged.map((path) => `${path}\0`).join("");
  if (input) await lockingGit(task.repo, ["update-index", "--add", "--remove", "-z", "--stdin"], { ...options, input });
  await lockingGit(task.repo, ["commit", "--quiet", "--no-edit", "--cleanup=strip"], options);
}

/** How many fixes have followed the last implement job that a person or a goal asked for. */
export function fixRounds(requests: Job[]): number {
  const isFix = (job: Job, before: Job | undefined): boolean => !!before && jobWithKey(fixKey(before))?.id === job.id;
  return requests.length - 1 - requests.findLastIndex((job, index) => !isFix(job, requests[index - 1]));
}

function fixKey(after: Job): string {
  return `fix:${after.id}`;
}
