// What the jobs and agents in a task tell the gate.

import { resolveCommit } from "../git/git.ts";
import { lastWord, pausedJobIn } from "../jobs/delegation/rounds.ts";
import { claimOn } from "../jobs/locks/claims.ts";
import { findingText, isActive, type Job } from "../jobs/queue/job.ts";
import { jobsOfTask } from "../jobs/queue/records.ts";
import type { Review, Work } from "../landing/gate/facts.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import { holdersOf, isCaller, refuserOf } from "../model/leases.ts";
import { pendingMessages } from "../model/messages.ts";
import { livePresence } from "../model/presence.ts";
import { leadOf } from "../model/sets.ts";
import { lastTurn } from "../model/turns.ts";
import { isOwnAgent } from "../tasks/rules.ts";
import type { Task } from "../tasks/task.ts";

export function workOn(task: Task): Work {
  const jobs = jobsOfTask(task);
  // A cancelled job may still be writing until its claim is released.
  const active = jobs.filter((job) => isActive(job) || (job.state === "cancelled" && claimOn(job)));
  const agents = holdersOf(task).filter(
    (holder) => holder.session && refuserOf("write", [holder]) && !isCaller(holder, task),
  );
  const writers = jobs.filter(({ action, started_at }) => action === "implement" && started_at !== null);
  return {
    atWork: [
      ...active.map(({ id }) => id),
      ...(pausedJobIn(task) ? ["a paused delegation"] : []),
      ...(agents.length === 0 && pendingMessages(leadOf(task)).length > 0 && !isOwnAgent(task)
        ? ["a message to its agent"]
        : []),
      ...agents.map(({ session }) => `${session?.runtime}'s turn`),
      ...guessedWork(task),
    ],
    authors: [...new Set(writers.map(reviewerOf))],
    reviews: reviewsAmong(jobs),
  };
}

/** An agent that reports nothing has no session to say that it works. */
function guessedWork(task: Task): string[] {
  const { launched } = livePresence(leadOf(task));
  return launched?.isGuessed && lastTurn(leadOf(task))?.outcome === null && !isOwnAgent(task)
    ? [`${launched.runtime}'s turn`]
    : [];
}

export function tipOf({ repo, branch }: Task): Promise<string | null> {
  return resolveCommit(repo.root, `refs/heads/${branch}`);
}

/** The implement jobs that a person, a goal or the workflow asked for, oldest first, less those turned away. */
export function implementRequests(task: { id: string }): Job[] {
  const wasTurnedAway = ({ state, started_at }: Job): boolean => state === "blocked" && started_at === null;
  return jobsOfTask(task).filter((job) => job.action === "implement" && job.kind === "request" && !wasTurnedAway(job));
}

/** The number of its pull request, or of the one that its jobs were asked about. */
export function pullNumberOf(task: { id: string }): number | null {
  return (
    pullOf(task)?.number ??
    jobsOfTask(task).findLast(({ action, pull_request }) => action === "implement" && pull_request !== null)
      ?.pull_request ??
    null
  );
}

/** The number of its latest implement job; 0 for none. A verdict of the loop holds until there is a later one. */
export function lastImplementNumber(task: { id: string }): number {
  return jobsOfTask(task).findLast(({ action }) => action === "implement")?.number ?? 0;
}

/** A delegated review is advice to whoever asked for it: otherwise an author could brief its own reviewer. */
function reviewsAmong(jobs: Job[]): Review[] {
  return jobs
    .filter(({ action, kind }) => action === "review" && kind === "request")
    .map((request) => ({ ...lastWord(request), commit: request.head ?? request.expected_head ?? "" }))
    .filter(({ job, pending }) => !pending && !isActive(job) && job.state !== "cancelled")
    .sort((a, b) => (a.job.finished_at ?? "").localeCompare(b.job.finished_at ?? ""))
    .map(({ job, commit }) => ({ ...reviewIn(job), commit }));
}

export function reviewIn(job: Job): Omit<Review, "commit"> {
  return { reviewer: reviewerOf(job), decision: decisionOf(job), text: textOf(job) };
}

/** A session that was started for one review speaks for its runtime, and an instance for its type. */
function reviewerOf({ agent }: Job): string {
  return agent.replace(/\/\d+$|-bg-[0-9a-f]+$/, "");
}

function decisionOf({ state, result }: Job): Review["decision"] {
  const decision = state === "succeeded" ? result?.decision : undefined;
  return decision === "approved" || decision === "changes_requested" ? decision : "failed";
}

function textOf({ result, error }: Job): string {
  const findings = result?.findings.map(findingText);
  return [result?.summary ?? error?.message, ...(findings ?? []).map((finding) => `- ${finding}`)].join("\n");
}
