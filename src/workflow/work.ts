// What the jobs on a task tell the gate.

import { lastWord } from "../jobs/delegation/rounds.ts";
import { claimOn } from "../jobs/locks/claims.ts";
import { isActive, type Job } from "../jobs/queue/job.ts";
import { jobsOfTask } from "../jobs/queue/records.ts";
import type { Review, Work } from "../landing/gate/facts.ts";
import type { Task } from "../tasks/task.ts";
import { trackedTask } from "./goals/tracked.ts";

export function workOn(task: Task): Work {
  const jobs = jobsOn(task);
  // A cancelled job may still be writing until its claim is released.
  const active = jobs.filter((job) => isActive(job) || (job.state === "cancelled" && claimOn(job)));
  const isPaused = trackedTask(task.repo.root, task.name)?.state === "awaiting_human";
  const writers = jobs.filter(({ action, started_at }) => action === "implement" && started_at !== null);
  return {
    activeJobs: [...active.map(({ id }) => id), ...(isPaused ? ["a paused delegation"] : [])],
    authors: [...new Set(writers.map(({ agent }) => agent))],
    reviews: reviewsAmong(jobs),
  };
}

/** The implement jobs that a person, a goal or the workflow asked for, oldest first, less those turned away. */
export function implementRequests(task: Task): Job[] {
  const wasTurnedAway = ({ state, started_at }: Job): boolean => state === "blocked" && started_at === null;
  return jobsOn(task).filter((job) => job.action === "implement" && job.kind === "request" && !wasTurnedAway(job));
}

/** Oldest first, less those of an earlier task of this name. The job that made the task is older than the task. */
export function jobsOn({ repo, name, createdAt }: Task): Job[] {
  return jobsOfTask(repo.root, name).filter(
    ({ finished_at }) => finished_at === null || finished_at >= (createdAt ?? ""),
  );
}

/** A delegated review is advice to whoever asked for it: otherwise an author could brief its own reviewer. */
function reviewsAmong(jobs: Job[]): Review[] {
  return jobs
    .filter(({ action, kind }) => action === "review" && kind === "request")
    .map((request) => ({ ...lastWord(request), commit: request.head ?? request.expected_head ?? "" }))
    .filter(({ job, pending }) => !pending && !isActive(job) && job.state !== "cancelled")
    .sort((a, b) => (a.job.finished_at ?? "").localeCompare(b.job.finished_at ?? ""))
    .map(({ job, commit }) => ({ reviewer: job.agent, commit, decision: decisionOf(job), text: textOf(job) }));
}

function decisionOf({ state, result }: Job): Review["decision"] {
  const decision = state === "succeeded" ? result?.decision : undefined;
  return decision === "approved" || decision === "changes_requested" ? decision : "failed";
}

function textOf({ result, error }: Job): string {
  const findings = result?.findings.map((finding) => (typeof finding === "string" ? finding : JSON.stringify(finding)));
  return [result?.summary ?? error?.message, ...(findings ?? []).map((finding) => `- ${finding}`)].join("\n");
}
