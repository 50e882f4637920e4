// The one decision whether a task may land: facts in, verdict out, with every reason and not just the first.
import { counted, firstLine, listSome } from "../../platform/text.ts";
import { blocked, type GateFacts, pending, type Review } from "./facts.ts";

export type Condition =
  "route" | "operation" | "clean" | "idle" | "scope" | "reviews" | "fresh" | "conflicts" | "checks";

/** `pending` may pass with no change to the task; `blocked` will not. `next` is null once it passes. */
type Finding = { state: "passed" | "pending" | "blocked"; detail: string; next: string | null };
export type GateItem = Finding & { condition: Condition };

/** As `--json` prints it. `reasons` are the details of the items that have not passed. */
export type Gate = { verdict: "ready" | "pending" | "blocked"; head: string; reasons: string[]; checklist: GateItem[] };

/** The conditions that an attempt to land brings about, or finds the answer to. */
export const SETTLED_BY_LANDING: Condition[] = ["fresh", "conflicts", "checks"];

export function judge(facts: GateFacts): Gate {
  const checklist: GateItem[] = [
    ...facts.holds.map((hold): GateItem => ({ condition: "route", ...hold })),
    { condition: "clean", ...clean(facts) },
    { condition: "idle", ...idle(facts) },
    { condition: "scope", ...scope(facts) },
    { condition: "reviews", ...reviews(facts) },
    { condition: "fresh", ...fresh(facts) },
    { condition: "conflicts", ...conflicts(facts) },
    { condition: "checks", ...checks(facts) },
  ];
  const open = checklist.filter(({ state }) => state !== "passed");
  const verdict = open.some(({ state }) => state === "blocked") ? "blocked" : open.length > 0 ? "pending" : "ready";
  return { verdict, head: facts.head, reasons: open.map(({ detail }) => detail), checklist };
}

/** Whether all but these conditions have passed. */
export function passesExcept({ checklist }: Gate, ...excused: Condition[]): boolean {
  return checklist.every(({ condition, state }) => state === "passed" || excused.includes(condition));
}

/** What holds a task back. Whatever landing itself sees to, such as being behind, is left out if there is more. */
export function causesIn({ checklist }: Gate): GateItem[] {
  const open = checklist.filter(({ state }) => state !== "passed");
  // Half way through a rebase, the advice to commit or to sync would do harm.
  const stopped = open.filter(({ condition }) => condition === "operation");
  if (stopped.length > 0) return stopped;
  const causes = open.filter(({ state, condition }) => state === "blocked" || !SETTLED_BY_LANDING.includes(condition));
  return causes.length > 0 ? causes : open;
}

/** What to do about an item, for this task. */
export function adviceOn({ next }: GateItem, task: string): string | null {
  return next?.replace("<name>", () => task) ?? null;
}

/** Each reviewer's last word on this head. An author may object to their own work, but not approve it. */
export function standingReviews({ reviews, authors, head }: Pick<GateFacts, "reviews" | "authors" | "head">): Review[] {
  const isAuthor = (name: string): boolean => authors.some((author) => author.toLowerCase() === name.toLowerCase());
  const latest = new Map(
    reviews.filter(({ commit }) => commit === head).map((review) => [review.reviewer.toLowerCase(), review]),
  );
  return [...latest.values()].filter(({ reviewer, decision }) => decision !== "approved" || !isAuthor(reviewer));
}

/** Those whose last opinion, of whichever commit, was a request for changes, and who have not read this head. */
export function unansweredObjections({ reviews, head }: Pick<GateFacts, "reviews" | "head">): Review[] {
  const opinions = reviews.filter(({ decision }) => decision !== "failed");
  const latest = new Map(opinions.map((review) => [review.reviewer.toLowerCase(), review]));
  return [...latest.values()].filter(({ decision, commit }) => decision === "changes_requested" && commit !== head);
}

const passed = (detail: string): Finding => ({ state: "passed", detail, next: null });

function clean({ dirtyFiles }: GateFacts): Finding {
  if (dirtyFiles.length === 0) return passed("no uncommitted changes");
  return blocked(`uncommitted changes in ${listSome(dirtyFiles)}`, "Commit them.");
}

function idle({ atWork }: GateFacts): Finding {
  if (atWork.length === 0) return passed("no job on its branch");
  return pending(
    `${listSome(atWork)} still to finish on its branch`,
    "Wait for that. To end a turn: wt stop <task>. To end a job: wt job cancel <job>",
  );
}

function scope({ scopeViolations }: GateFacts): Finding {
  if (scopeViolations.length === 0) return passed("no change outside its scope");
  return blocked(`changes outside its scope: ${listSome(scopeViolations)}`, "Undo those changes.");
}

function reviews(facts: GateFacts): Finding {
  const standing = standingReviews(facts);
  const by = (wanted: Review["decision"]): string[] =>
    standing.filter(({ decision }) => decision === wanted).map(({ reviewer }) => reviewer);
  const [approvers, objectors, silent] = [by("approved"), by("changes_requested"), by("failed")];
  if (objectors.length > 0)
    return blocked(
      `changes requested by ${listSome(objectors)}`,
      "Commit the changes and land it again, or land it with --dismiss-review.",
    );
  if (silent.length > 0)
    return blocked(
      `the review by ${listSome(silent)} failed`,
      "See why with wt job list, then ask again: wt review <name>",
    );
  const unanswered = unansweredObjections(facts).map(({ reviewer }) => reviewer);
  if (unanswered.length > 0) {
    return pending(
      `changes requested by ${listSome(unanswered)} before its latest commit`,
      "Landing has it reviewed again.",
    );
  }
  if (approvers.length < facts.requiredReviews) {
    return pending(
      `${approvers.length} of ${counted(facts.requiredReviews, "required approval")} for ${facts.head.slice(0, 7)}`,
      "Have someone other than its author review it: wt review <name>",
    );
  }
  return passed(approvers.length > 0 ? `approved by ${listSome(approvers)}` : "no review required");
}

function fresh({ behind, base }: GateFacts): Finding {
  if (behind === null) return pending(`not yet compared with ${base}`, "Try again.");
  if (behind === 0) return passed(`up to date with ${base}`);
  return pending(`${counted(behind, "commit")} behind ${base}`, "Landing takes them in.");
}

function conflicts({ conflicts: files, base }: GateFacts): Finding {
  if (files === "unknown") return pending(`not yet known whether it conflicts with ${base}`, "Landing finds out.");
  if (files.length === 0) return passed(`no conflict with ${base}`);
  const where = files === "unnamed" ? "" : ` in ${listSome(files)}`;
  return blocked(`conflicts with ${base}${where}`, "Resolve that with: wt sync <name>");
}

function checks({ checks: all, head, base, route, checksRequired }: GateFacts): Finding {
  const own = all.filter(({ commit }) => commit === head);
  const named = (wanted: string): string[] =>
    own.filter(({ state }) => state === wanted).map(({ name }) => `"${firstLine(name)}"`);
  const [failed, unfinished] = [named("failed"), named("pending")];
  if (own.some(({ fails_on_base }) => fails_on_base))
    return blocked(
      `check failed: ${listSome(failed)}, which fails on ${base} alone too`,
      `Fix ${base} or the check first.`,
    );
  if (failed.length > 0) return blocked(`check failed: ${listSome(failed)}`, "Commit a fix.");
  if (unfinished.length > 0) {
    const next = route === "local" ? "Landing runs the checks." : "Wait for GitHub's checks.";
    return pending(`no result yet from ${listSome(unfinished)}`, next);
  }
  if (own.length > 0) return passed(`${counted(own.length, "check")} passed`);
  if (!checksRequired) return passed("no check required");
  return pending(
    `no check has run for ${head.slice(0, 7)}`,
    "Add a check, or set landing.allow_no_checks in .wt.jsonc.",
  );
}
