// Rounds that have stopped, and how they go on.

import { failed } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { isActive, type Job } from "../queue/job.ts";
import { appendToPrompt, recordEvent, requireJob } from "../queue/records.ts";
import { requeueForRetry, transition } from "../queue/transitions.ts";
import { advanceRound, blockRound, SKIPPED } from "./advance.ts";
import { delegationsOf, delegatorOf, lastWord, pausedRounds, roundOf, saveRound } from "./rounds.ts";

export const RESUME_CHOICES = ["retry", "continue", "abort"] as const;

/** Answers a round that awaits a person. `id` is the job that delegated, or one of its delegations. */
export function resumeJob(id: string, choice: (typeof RESUME_CHOICES)[number], text = ""): Job {
  return transaction(() => {
    const named = requireJob(id);
    const parent = [named, delegatorOf(named)].find((job) => job && roundOf(job.id)?.state === "paused");
    const round = parent && roundOf(parent.id);
    if (!parent || !round) {
      throw failed("not-paused", `${named.id} is not waiting for a person.`, `See it with: wt job show ${named.id}`);
    }
    recordEvent(parent, "resumed", `${choice} ${text}`.trim());
    if (choice === "abort") blockRound(parent, round, `a person gave up on them${text && ` (${text})`}`);
    else if (choice === "retry") retryRound(parent, text);
    else {
      reopen(parent);
      advanceRound(parent, `A person has seen the failures and says to go on. ${text}`.trim());
    }
    return requireJob(parent.id);
  });
}

/** Runs again those of a job's delegations that did not succeed. */
export function retryRound(parent: Job, guidance = ""): void {
  const lost = delegationsOf(parent)
    .map((child) => lastWord(child).job)
    .filter((job) => job.state !== "succeeded" && !isActive(job));
  if (lost.length === 0) {
    const message = `Every delegation of ${parent.id} has answered, but too few approved.`;
    throw failed("nothing-to-retry", message, "Address their findings, then queue a new job.");
  }
  reopen(parent);
  for (const job of lost) {
    if (roundOf(job.id)?.state === "blocked") retryRound(job, guidance);
    else {
      if (guidance) appendToPrompt(job, `\n\nA person adds: ${guidance}`);
      requeueForRetry(job, `with the other delegations of ${parent.id}`);
    }
  }
  advanceRound(parent);
}

/** After a retry: the rounds above it wait for it again, and what was skipped because of it gets its turn. */
export function reopenAbove(job: Job): void {
  const parent = delegatorOf(job);
  if (!parent) return;
  if (roundOf(parent.id)?.state === "closed") {
    const message = `${parent.agent} has already been told how ${job.id} ended.`;
    throw failed("round-closed", message, "Queue a new job instead.");
  }
  reopen(parent);
  for (const sibling of delegationsOf(parent)) {
    if (sibling.error?.code === SKIPPED) requeueForRetry(sibling, `since ${job.id} is retried`);
  }
  advanceRound(parent);
  reopenAbove(parent);
}

/** Gives up on the rounds that nobody answered in time. */
export function expirePauses(): void {
  for (const { parent, paused_until } of pausedRounds()) {
    if (paused_until === null || Date.parse(paused_until) > Date.now()) continue;
    transaction(() => {
      const round = roundOf(parent);
      if (round?.state === "paused") blockRound(requireJob(parent), round, "nobody answered in time");
    });
  }
}

function reopen(parent: Job): void {
  const round = roundOf(parent.id);
  if (!round || round.state === "open") return;
  saveRound({ ...round, state: "open", paused_until: null });
  if (round.state === "blocked") transition(parent, "unblock-parent", "its delegations are retried", { error: null });
}
