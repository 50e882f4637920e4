// What a message asks for. Pure.
import type { Action } from "./job.ts";

export type RouteFlags = { action?: Action; task?: string; pr?: number; headSha?: string };

const REVIEW = phrases(["(review|approve|audit) (this |the )?(pr|pull request)", "code review", "request changes"]);
const IMPLEMENT = phrases([
  "implement|edit|patch|modify|refactor|documentation|code change",
  "(change|update) (the )?files?",
  "(write|add) (a )?tests?",
  "fix (a |the |this )?bugs?",
  "update (the )?docs",
  "(write|change) (the )?code",
]);
const QUESTION = /^\s*(why|what|how|where|when|which|who|is|are|does|did|should|explain|describe)\b/i;
const GIT_ORDER =
  /(^|[.;:,!\n]|\b(and|then|please)\b)\s{0,9}(git (commit|push)\b|(commit|push) (it|this|that|these|them|the|your|my|all|everything|changes|and|to)\b|(create|make) (a |the )?(new )?branch\b|(open|create|merge) (a |the |this )?(pr|pull request)\b)/i;

/** Flags first, then whole words. A question is never taken for an order to write. */
export function routeMessage(message: string, { action, task, pr, headSha }: RouteFlags): Action {
  if (action) return action;
  if (task !== undefined) return "implement";
  if (pr !== undefined || headSha !== undefined) return "review";
  if (QUESTION.test(message)) return "ask";
  if (REVIEW.test(message)) return "review";
  return IMPLEMENT.test(message) ? "implement" : "ask";
}

/** Whether it tells the agent to branch, commit, push or handle a pull request, which are for wt to do. */
export function ordersGitWork(message: string): boolean {
  return !QUESTION.test(message) && GIT_ORDER.test(message);
}

/** Part of a longer word, a path or a name such as `edit-form` or `patch.ts` does not count. */
function phrases(patterns: string[]): RegExp {
  const choice = patterns.join("|").replaceAll(" ", String.raw`\s+`);
  return new RegExp(String.raw`(?<![\p{L}\p{N}_/.-])(?:${choice})(?![\p{L}\p{N}_/-]|\.\w)`, "iu");
}
