import { normalize } from "node:path";
import * as v from "valibot";
import type { Repo } from "../git/repo.ts";
import { validate } from "../platform/validate.ts";
import { AGENT_NAMES } from "../runtimes/registry.ts";
import { DEFAULT_AGENT } from "../runtimes/runtime.ts";
import { agentNameOr } from "../runtimes/runtimes.ts";
import { isBlankCheck, readSettings } from "../settings/settings.ts";

export const TASK_AGENTS = [...AGENT_NAMES, "none"] as const;

const Agent = agentNameOr("none");
const Words = v.optional(v.array(v.string()));

export const VerifyCommands = v.union([
  v.array(v.string()),
  v.pipe(
    v.string(),
    v.transform((line) => [line]),
  ),
]);

const InsidePath = v.pipe(
  v.string(),
  v.transform((path) => normalize(path)),
  v.check((path) => !/^(\/|\.\.?(\/|$))/.test(path), "must be a path inside the repository"),
);

const DependenciesEntry = v.strictObject({
  install: v.pipe(
    v.string(),
    v.check((command) => !isBlankCheck(command), "must be a command"),
  ),
  lock: InsidePath,
  inputs: v.optional(v.array(InsidePath), []),
  hard_links: v.optional(v.boolean(), false),
});
export const DependenciesList = v.optional(v.array(DependenciesEntry), []);
export type Dependencies = v.InferOutput<typeof DependenciesEntry>;

const TaskSettings = v.object({
  agent: v.optional(Agent, DEFAULT_AGENT),
  model: v.optional(v.string()),
  agent_args: v.optional(v.strictObject(Object.fromEntries(AGENT_NAMES.map((name) => [name, Words]))), {}),
  keep_days: v.optional(v.pipe(v.number(), v.minValue(0)), 30),
  repos_dir: Words,
  verify: v.optional(VerifyCommands, []),
  dependencies: DependenciesList,
  spares: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(20))),
});

export function taskSettings(repo?: Repo): v.InferOutput<typeof TaskSettings> {
  const settings = readSettings(TaskSettings, repo);
  const { WT_AGENT } = process.env;
  return WT_AGENT ? { ...settings, agent: validate(Agent, WT_AGENT, "WT_AGENT") } : settings;
}
