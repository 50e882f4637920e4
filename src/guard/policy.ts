import * as v from "valibot";
import type { Repo } from "../git/repo.ts";
import { validate } from "../platform/validate.ts";
import { repoLayer, type SettingsLayer, userLayer } from "../settings/settings.ts";
import { ANSWERS, RULES, type Rule, type RuleAnswer, strictest } from "./rules.ts";

export type GuardPolicy = {
  /** Beside `main`, `master` and the default branch. `*` stands for any text. */
  protectedBranches: string[];
  answer(rule: Rule): RuleAnswer;
};

const ruleEntries = Object.fromEntries(Object.keys(RULES).map((rule) => [rule, v.optional(v.picklist(ANSWERS))]));
const guardSchema = v.strictObject({
  protected_branches: v.optional(v.array(v.pipe(v.string(), v.trim(), v.nonEmpty("a branch needs a name"))), []),
  rules: v.optional(v.strictObject(ruleEntries), {}),
});
const schema = v.object({ guard: v.optional(guardSchema, {}) });

export function readPolicy(repo: Repo | undefined): GuardPolicy {
  return policyOf(userLayer(), repo && repoLayer(repo));
}

/** Anyone can write a repository's settings, so they count only where they are stricter than the user's. */
function policyOf(userSettings: SettingsLayer, repoSettings: SettingsLayer | undefined): GuardPolicy {
  const user = validate(schema, userSettings.values, userSettings.source).guard;
  const repo = repoSettings && validate(schema, repoSettings.values, repoSettings.source).guard;
  return {
    protectedBranches: [...user.protected_branches, ...(repo?.protected_branches ?? [])],
    answer: (rule) => strictest(user.rules[rule] ?? RULES[rule].answer, repo?.rules[rule] ?? "allow"),
  };
}
