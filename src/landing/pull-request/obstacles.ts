// What GitHub holds against an open pull request, besides failed checks and conflicts. An admin's merge would go
// through most of it, so it is never left to GitHub to refuse. Pure.
import { type GitHubCheck, OWN_PREFIX } from "../../github/checks.ts";
import type { QueuePlace } from "../../github/merging.ts";
import type { Pull } from "../../github/pulls.ts";
import type { Opinions } from "../../github/reviews.ts";
import type { BranchRules } from "../../github/rules.ts";
import { counted, firstLine, listSome } from "../../platform/text.ts";
import { blocked, type Hold, pending } from "../gate/facts.ts";

export type PullView = {
  pull: Pull;
  behind: number;
  checks: GitHubCheck[];
  seesAllChecks: boolean;
  /** Read only before a write, or to explain a block. */
  terms: { rules: BranchRules; opinions: Opinions | null } | null;
};

const quoted = (names: string[]): string => listSome(names.map((name) => `"${firstLine(name)}"`));

/** The states in which GitHub's rules let anyone merge. */
export function isUnblocked({ mergeable_state }: Pull): boolean {
  return ["clean", "has_hooks", "unstable"].includes(mergeable_state);
}

export function obstaclesIn(view: PullView): Hold[] {
  const named = [...haltedChecks(view), ...stackBelow(view), ...missingReviews(view), ...missingChecks(view)];
  // The gate itself names a check that has not passed.
  const isExplained = named.length > 0 || view.checks.some(({ state }) => state !== "passed");
  return isExplained ? named : unexplained(view);
}

export function queueHold(number: number, place: QueuePlace): Hold {
  if (place !== "out")
    return pending(`#${number} is in GitHub's merge queue`, "Land it again once GitHub has merged it.");
  return blocked(
    `#${number} was taken out of the merge queue`,
    "See why on its page. To queue it again: wt land <name>",
  );
}

/** Pending, since a failure among the others may be what cancelled them, and its author can still fix that. */
function haltedChecks({ checks }: PullView): Hold[] {
  const halted = Map.groupBy(
    checks.filter(({ state }) => state === "halted"),
    ({ detail }) => detail,
  );
  return [...halted].map(([how, same]) =>
    pending(`check ${quoted(same.map(({ name }) => name))} ${how}`, "Approve it, or run it again, on GitHub."),
  );
}

/** Merging one of GitHub's stacks merges everything below it too, which no gate has judged. */
function stackBelow({ pull: { number, stack, base } }: PullView): Hold[] {
  if (!stack || stack.base.ref === base.ref) return [];
  return [pending(`#${number} lies above ${base.ref} in a stack on GitHub`, `Land ${base.ref} first.`)];
}

function missingReviews({ pull, terms }: PullView): Hold[] {
  if (!terms?.opinions) return [];
  const { approvers, objectors } = terms.opinions;
  const holds: Hold[] = [];
  if (objectors.length > 0) {
    const next = "It needs their approval, or that review dismissed on GitHub.";
    holds.push(blocked(`changes requested on GitHub by ${listSome(objectors)}`, next));
  }
  if (approvers.length < terms.rules.approvals) {
    const wanted = counted(terms.rules.approvals, "approving review");
    const detail = `${pull.base.ref} requires ${wanted} on GitHub, and #${pull.number} has ${approvers.length}`;
    holds.push(pending(detail, `Ask for one: gh pr edit ${pull.number} --add-reviewer <login>`));
  }
  return holds;
}

function missingChecks({ pull, checks, seesAllChecks, terms }: PullView): Hold[] {
  if (!terms || pull.mergeable_state !== "blocked") return [];
  const base = pull.base.ref;
  const reported = new Set(checks.map(({ name }) => name.toLowerCase()));
  const absent = terms.rules.checks.filter((name) => !reported.has(name.toLowerCase()));
  if (absent.some((name) => name.toLowerCase() === `${OWN_PREFIX}gate`)) {
    const detail = `${base} requires ${OWN_PREFIX}gate, which succeeds only after the merge`;
    return [blocked(detail, "Take it out of the required checks.")];
  }
  const others = absent.filter((name) => !name.toLowerCase().startsWith(OWN_PREFIX));
  if (others.length === 0) return [];
  const why = seesAllChecks ? "has not reported" : "gh's token cannot see";
  return [
    pending(`${base} requires the check ${quoted(others)}, which ${why}`, "Wait for it, or see why it does not run."),
  ];
}

function unexplained({ pull, behind, seesAllChecks, terms }: PullView): Hold[] {
  const { number, mergeable_state: state, base } = pull;
  const look = `See its page: gh pr view ${number} --web`;
  if (state === "unstable" && !seesAllChecks)
    return [pending("a check that gh's token may not read has not passed", look)];
  if (!terms || isUnblocked(pull)) return [];
  if (state === "blocked") {
    // The queue may be all that blocks it, and GitHub lets no one into that who has not met the rest.
    if (terms.rules.hasQueue) return [];
    const { others, approvals } = terms.rules;
    const rules = [
      ...others,
      ...(approvals > 0 ? [`${counted(approvals, "approving review")} from those who may write`] : []),
    ];
    const what = rules.length > 0 ? `it requires ${rules.join(", ")}` : "a required review or check may be missing";
    return [pending(`the rules of ${base.ref} block #${number}: ${what}`, look)];
  }
  const isOnGate = state === "draft" ? pull.draft : behind > 0 && (state === "behind" || state === "dirty");
  return isOnGate ? [] : [pending(`GitHub has not yet said that #${number} may merge (${state})`, "Try again soon.")];
}
