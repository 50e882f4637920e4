// Which of the gate's reasons the task's author can put right. Pure.
import type { Check } from "../landing/gate/facts.ts";
import { type GateItem, standingReviews } from "../landing/gate/gate.ts";
import type { Landing } from "../landing/route.ts";
import { firstLine } from "../platform/text.ts";

export type Fault = {
  summary: string;
  advice: string;
  /** Someone else's words: a review, or a check's output. */
  evidence?: string;
  /** The failed check that it is about. */
  check?: string;
  isReview?: boolean;
  /** The base must be merged into the worktree before the agent starts. */
  needsBase?: boolean;
};

/**
 * None when anything needs a person instead: a fix would be wasted, or a job would commit that person's files. An agent
 * that `commitsItself` is asked about uncommitted files first, since the rest of the gate has not seen them.
 */
export function faultsIn(landing: Landing, commitsItself = false): Fault[] {
  const blocks = (landing.gate?.checklist ?? []).filter(({ state }) => state === "blocked");
  const dirt = commitsItself && blocks.find(({ condition }) => condition === "clean");
  if (dirt && !blocks.some(({ condition }) => condition === "route" || condition === "operation")) {
    return [
      {
        summary: dirt.detail,
        advice: `The task has ${dirt.detail}. Commit what belongs to it, and remove what does not.`,
      },
    ];
  }
  const faults = blocks.map((item) => faultsBehind(item, landing));
  return faults.some((found) => found.length === 0) ? [] : faults.flat();
}

export function reviewFault(reviewer: string, evidence: string): Fault {
  return {
    summary: `changes requested by ${reviewer}`,
    advice: `${reviewer} asks for these changes:`,
    evidence,
    isReview: true,
  };
}

export function checkFault({ name, output }: Check, base: string): Fault {
  return {
    summary: `check failed: ${firstLine(name)}`,
    advice: `This check fails once the task is merged with ${base}: ${name}`,
    evidence: output,
    check: name,
    // The cause may be in commits that the task does not have yet.
    needsBase: true,
  };
}

export function conflictFault(summary: string): Fault {
  const advice =
    "The base has been merged into this folder, with conflicts. Edit each file that git status lists as unmerged so that it keeps both sides' intent and has no conflict marker.   A binary or deleted file has no markers: decide what it should be, and stage that if you can. Do not abort the merge, and do not rebase.";
  return { summary, advice, needsBase: true };
}

function faultsBehind({ condition, detail }: GateItem, { gate, reviews, checks, base }: Landing): Fault[] {
  const head = gate?.head ?? "";
  switch (condition) {
    case "reviews":
      return standingReviews({ reviews, head, authors: [] })
        .filter(({ decision }) => decision === "changes_requested")
        .map(({ reviewer, text }) => reviewFault(reviewer, text));
    case "checks":
      return checks
        .filter(({ commit, state, fails_on_base }) => commit === head && state === "failed" && !fails_on_base)
        .map((check) => checkFault(check, base));
    case "scope":
      return [{ summary: detail, advice: `Undo its ${detail}.` }];
    case "conflicts":
      return [conflictFault(detail)];
    default:
      return [];
  }
}
