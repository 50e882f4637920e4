import * as v from "valibot";
import { parseDuration } from "../platform/duration.ts";
import { POLICIES } from "../runtimes/runtime.ts";
import { agentNameOr } from "../runtimes/runtimes.ts";
import { readSettings } from "../settings/settings.ts";
import { ACTIONS } from "./queue/job.ts";

/** Text such as "10m", read as milliseconds. */
export const Duration = v.pipe(
  v.string(),
  v.transform((text) => parseDuration(text) ?? Number.NaN),
  v.number("expected a duration such as 90s, 10m or 1h30m"),
);

/** One of a few words, in any letter case. */
export function oneOf<const Words extends readonly string[]>(words: Words): v.GenericSchema<string, Words[number]> {
  return v.pipe(v.string(), v.toLowerCase(), v.picklist(words));
}

const Positive = v.pipe(v.number(), v.gtValue(0));

const AgentType = v.strictObject({
  runtime: agentNameOr("shell"),
  /** For the shell runtime. */
  command: v.optional(v.string()),
  template: v.optional(v.string()),
  model: v.optional(v.string()),
  role: v.optional(v.string()),
  capabilities: v.optional(v.pipe(v.array(oneOf(ACTIONS)), v.nonEmpty("name at least one")), ["ask"]),
  autonomy_policy: v.optional(oneOf(POLICIES), "auto"),
  max_background: v.optional(v.pipe(Positive, v.integer()), 1),
  idle_timeout: v.optional(Duration, "20m"),
  job_timeout: v.optional(Duration, "10m"),
});

/** What the type `planner` is until the settings define one. */
export const PLANNER = v.parse(AgentType, { runtime: "claude", template: "planner", autonomy_policy: "read-only" });

const JobSettings = v.object({
  agents: v.optional(v.record(v.string(), AgentType), {}),
  parallel_sessions: v.optional(
    v.strictObject({
      same_session: v.optional(oneOf(["fork_temp_session", "queue"]), "fork_temp_session"),
      merge_back: v.optional(oneOf(["summary", "off"]), "summary"),
      max_temp_sessions_per_agent: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)), 4),
      eligible_actions: v.optional(v.array(oneOf(ACTIONS)), [...ACTIONS]),
    }),
    {},
  ),
  jobs: v.optional(
    v.strictObject({
      timeout: v.optional(Duration, "1h"),
      rate_limit_delay: v.optional(Duration, "1m"),
      escalation_timeout: v.optional(Duration, "24h"),
      max_tree_tokens: v.optional(Positive),
      max_tree_cost_usd: v.optional(Positive),
    }),
    {},
  ),
});

export type JobSettings = v.InferOutput<typeof JobSettings>;

/** Read afresh each time, so that a running daemon follows the file. */
export function jobSettings(): JobSettings {
  return readSettings(JobSettings);
}
