import * as v from "valibot";
import type { Repo } from "../git/repo.ts";
import { readSettings } from "../settings/settings.ts";

export const ROUTE_NAMES = ["local", "pull-request"] as const;
export const METHODS = ["squash", "merge", "rebase"] as const;
export type RouteName = (typeof ROUTE_NAMES)[number];
export type Method = (typeof METHODS)[number];

const Count = v.pipe(v.number(), v.integer(), v.minValue(0));

const Landing = v.strictObject({
  /** By default, pull requests where the repo is on GitHub. */
  route: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(ROUTE_NAMES))),
  /** By default a squash, unless GitHub forbids that. */
  method: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(METHODS))),
  /** Whether the daemon reviews, fixes and lands by itself. By default, only on the pull-request route. */
  auto: v.optional(v.boolean()),
  /** The agents that the daemon asks. By default, those of the repo that can review. */
  reviewers: v.optional(v.array(v.string()), []),
  required_reviews: v.optional(Count),
  allow_no_checks: v.optional(v.boolean(), false),
  /** Whether `wt land` and `wt rm` end an idle agent, as with --close. */
  close: v.optional(v.boolean(), false),
  max_fix_rounds: v.optional(Count, 3),
  verify_timeout_minutes: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(1440)), 30),
});

export type LandingSettings = v.InferOutput<typeof Landing>;

/** Never from a task's branch: a task cannot change the rules it is held to. */
export function landingSettings(repo: Repo): LandingSettings {
  return readSettings(v.object({ landing: v.optional(Landing, {}) }), repo).landing;
}

/** A person who lands a task has judged it; the daemon needs someone else to have. */
export function requiredReviews(settings: LandingSettings, unattended: boolean): number {
  return settings.required_reviews ?? (unattended ? 1 : 0);
}

/** Whether the daemon reviews, fixes and lands by itself on this route. */
export function isAutomatic(settings: LandingSettings, route: RouteName): boolean {
  return settings.auto ?? route === "pull-request";
}
