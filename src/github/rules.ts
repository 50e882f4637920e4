// What a branch's protection and rulesets ask of a merge, as far as the token may read them. They tell how to merge
// and name what is missing; whether they are met is for GitHub to say.
import * as v from "valibot";
import { endpoint, read, readAll } from "./api.ts";
import { unlessWithheld } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";

/** In the order in which they are tried. */
export const MERGE_METHODS = ["squash", "merge", "rebase"] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

export type BranchRules = {
  isProtected: boolean;
  hasQueue: boolean;
  methods: MergeMethod[];
  approvals: number;
  checks: string[];
  /** Those that only GitHub can judge. Each completes "main requires …". */
  others: string[];
};

const Flag = v.nullish(v.boolean());
const Switch = v.nullish(v.object({ enabled: Flag }));

const Rules = v.array(
  v.object({
    type: v.string(),
    parameters: v.nullish(
      v.object({
        allowed_merge_methods: v.nullish(v.array(v.pipe(v.string(), v.toLowerCase()))),
        required_approving_review_count: v.nullish(v.number()),
        required_status_checks: v.nullish(v.array(v.object({ context: v.string() }))),
        require_code_owner_review: Flag,
        require_last_push_approval: Flag,
        required_review_thread_resolution: Flag,
      }),
    ),
  }),
);

const Protection = v.object({
  required_status_checks: v.nullish(v.object({ contexts: v.nullish(v.array(v.string())) })),
  required_pull_request_reviews: v.nullish(
    v.object({
      required_approving_review_count: v.nullish(v.number()),
      require_code_owner_reviews: Flag,
      require_last_push_approval: Flag,
    }),
  ),
  required_linear_history: Switch,
  required_conversation_resolution: Switch,
  required_signatures: Switch,
  lock_branch: Switch,
});

const Branch = v.object({ protected: v.boolean(), protection: v.nullish(Protection) });

const OTHER_RULES = new Map([
  ["required_signatures", "signed commits"],
  ["required_deployments", "a deployment"],
  ["workflows", "certain workflows to pass"],
  ["code_scanning", "code scanning results"],
  ["update", "the right to bypass its rules"],
]);

export async function readBranchRules(github: GitHubRemote, name: string): Promise<BranchRules> {
  const what = `show the rules of ${name}`;
  const pages = await unlessWithheld(readAll(github, endpoint(github, ["rules", "branches", name], {}), Rules, what));
  const rules = (pages ?? []).flatMap(({ body }) => body.map(({ type, parameters }) => ({ type, ...parameters })));
  const branch = await unlessWithheld(read(github, endpoint(github, ["branches", name]), Branch, what));
  // Only an admin may read the whole of it.
  const wholeUrl = endpoint(github, ["branches", name, "protection"]);
  const whole = branch?.protected ? await unlessWithheld(read(github, wholeUrl, Protection, what)) : null;
  return combine(rules, whole ?? branch?.protection ?? {}, branch?.protected ?? false);
}

type Rule = { type: string } & Partial<NonNullable<v.InferOutput<typeof Rules>[number]["parameters"]>>;

/** Every ruleset applies, and the branch's protection too. */
function combine(rulesets: Rule[], protection: v.InferOutput<typeof Protection>, isProtected: boolean): BranchRules {
  const reviews = protection.required_pull_request_reviews;
  const rules: Rule[] = [
    ...rulesets,
    { type: "pull_request", ...reviews, require_code_owner_review: reviews?.require_code_owner_reviews },
  ];
  const has = (wanted: string): boolean => rules.some(({ type }) => type === wanted);
  const asks = (flag: keyof Rule): boolean => rules.some((rule) => rule[flag]);
  const isLinear = has("required_linear_history") || protection.required_linear_history?.enabled;
  const others = [
    asks("require_code_owner_review") && "a code owner's approval",
    asks("require_last_push_approval") && "someone else's approval of the last push",
    (asks("required_review_thread_resolution") || protection.required_conversation_resolution?.enabled) &&
      "every conversation to be resolved",
    protection.required_signatures?.enabled && OTHER_RULES.get("required_signatures"),
    protection.lock_branch?.enabled && "its lock to be lifted",
    ...rules.map(({ type }) => OTHER_RULES.get(type)),
  ];
  const checks = rules.flatMap((rule) => rule.required_status_checks?.map(({ context }) => context) ?? []);
  return {
    isProtected: isProtected || rulesets.length > 0,
    hasQueue: has("merge_queue"),
    methods: MERGE_METHODS.filter(
      (method) =>
        !(isLinear && method === "merge") &&
        rules.every((rule) => rule.allowed_merge_methods?.includes(method) ?? true),
    ),
    approvals: Math.max(...rules.map((rule) => rule.required_approving_review_count ?? 0)),
    checks: [...new Set([...checks, ...(protection.required_status_checks?.contexts ?? [])])],
    others: [...new Set(others.flatMap((other) => other || []))],
  };
}

/** The methods that the repository's own settings leave on. GitHub tells only those who may push. */
export async function readRepositoryMethods(github: GitHubRemote): Promise<MergeMethod[]> {
  const schema = v.object({ allow_squash_merge: Flag, allow_merge_commit: Flag, allow_rebase_merge: Flag });
  const told = await unlessWithheld(read(github, endpoint(github, []), schema, "show the repository"));
  const on = { squash: told?.allow_squash_merge, merge: told?.allow_merge_commit, rebase: told?.allow_rebase_merge };
  return MERGE_METHODS.filter((method) => on[method] ?? true);
}
