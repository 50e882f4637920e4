// Branch protection and rulesets: what they ask, and how a pull request stands against them.
import type { Schemas } from "./shapes.ts";
import type { Method, Protection, Pull, State } from "./state.ts";

/** GitHub's words for the first rule that is not met. */
export function unmetRule(state: State, pull: Pull) {
  const rules = state.protections.get(pull.base);
  if (!rules) return null;
  const counted = state.reviews.filter(
    ({ number, author, state: kind }) =>
      number === pull.number && state.canPush(author) && kind !== "COMMENTED" && kind !== "PENDING",
  );
  const opinions = [...new Map(counted.map(({ author, state }) => [author, state])).values()];
  const approvals = opinions.filter((opinion) => opinion === "APPROVED").length;
  if (rules.approvals && opinions.includes("CHANGES_REQUESTED")) return "1 review requesting changes.";
  if (approvals < (rules.approvals ?? 0)) return `At least ${rules.approvals} approving review is required.`;
  if (rules.resolvedThreads && pull.hasOpenThread) return "A conversation must be resolved.";
  const missing = rules.checks?.find((name) => !results(state, pull).get(name));
  return missing ? `Required status check "${missing}" is expected.` : null;
}

export function forbiddenMethod(state: State, pull: Pull, method: Method, bypasses: boolean) {
  const rules = bypasses ? undefined : state.protections.get(pull.base);
  const words = { squash: "Squash merges", merge: "Merge commits", rebase: "Rebase merges" }[method];
  if (rules?.linear && method === "merge") return "This branch must not contain merge commits.";
  const isAllowed = state.methods.includes(method) && (rules?.methods?.includes(method) ?? true);
  return isAllowed ? null : `${words} are not allowed on this repository.`;
}

/** It is the same for an admin, and Coppice's own statuses count like any others. */
export function mergeableState(state: State, pull: Pull) {
  if (state.mergedTree(pull) === null) return "dirty";
  if (unmetRule(state, pull) || state.protections.get(pull.base)?.queue) return "blocked";
  return [...results(state, pull).values()].every(Boolean) ? "clean" : "unstable";
}

function results(state: State, { head }: Pull) {
  const passes = ["success", "neutral", "skipped"];
  return new Map([
    ...state.latestStatuses(head).map(({ context, state }) => [context, state === "success"] as const),
    ...state.latestChecks(head).map(({ name, conclusion }) => [name, passes.includes(conclusion ?? "")] as const),
  ]);
}

export function rulesOf(protection: Protection | undefined): Schemas["repository-rule-detailed"][] {
  if (protection?.kind !== "ruleset") return [];
  const { approvals = 0, resolvedThreads = false, methods, checks = [], linear, queue } = protection;
  return [
    {
      type: "pull_request",
      parameters: {
        ...{ required_approving_review_count: approvals, required_review_thread_resolution: resolvedThreads },
        ...{ dismiss_stale_reviews_on_push: false, require_code_owner_review: false },
        ...{ require_last_push_approval: false, allowed_merge_methods: methods },
      },
    },
    {
      type: "required_status_checks",
      parameters: {
        required_status_checks: checks.map((context) => ({ context })),
        strict_required_status_checks_policy: false,
      },
    },
    ...(linear ? [{ type: "required_linear_history" as const }] : []),
    ...(queue ? [{ type: "merge_queue" as const }] : []),
  ];
}

/** Anyone may read the required checks, and only an admin the `whole`. */
export function protectionOf(protection: Protection | undefined, whole: boolean): Schemas["branch-protection"] {
  const isClassic = protection?.kind === "classic";
  const contexts = (isClassic && protection.checks) || [];
  const required_status_checks = { contexts, checks: contexts.map((context) => ({ context, app_id: null })) };
  if (!isClassic || !whole) return { enabled: isClassic, required_status_checks };
  return {
    required_status_checks,
    required_pull_request_reviews: {
      ...{ dismiss_stale_reviews: false, require_code_owner_reviews: false },
      required_approving_review_count: protection.approvals ?? 0,
    },
    required_conversation_resolution: { enabled: !!protection.resolvedThreads },
    required_linear_history: { enabled: !!protection.linear },
  };
}
