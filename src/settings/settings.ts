import { join } from "node:path";
import { createDefu } from "defu";
import * as v from "valibot";
import { mainCheckout, type Repo } from "../git/repo.ts";
import { failed } from "../platform/errors.ts";
import { readJsonc } from "../platform/jsonc.ts";
import { configDir } from "../platform/paths.ts";
import { didYouMean } from "../platform/suggest.ts";
import { validate } from "../platform/validate.ts";

/** Every top-level key, and whether a repo may set it. Each concept keeps the schema of its own keys. */
const KEYS: Record<string, "user" | "both"> = {
  $schema: "both",
  agent: "both",
  model: "both",
  agent_args: "user",
  keep_days: "user",
  repos_dir: "user",
  host: "user",
  rows: "user",
  verify: "both",
  guard: "both",
  agents: "user",
  parallel_sessions: "user",
  jobs: "user",
  landing: "both",
  github: "user",
};

export const REPO_SETTINGS_FILE = ".wt.jsonc";

/** One settings file, with its top-level keys checked. */
export type SettingsLayer = { source: string; values: Record<string, unknown> };

export function userSettingsPath(): string {
  return join(configDir(), "config.jsonc");
}

export function userLayer(): SettingsLayer {
  return settingsLayer(readJsonc(userSettingsPath()), userSettingsPath(), "user");
}

/** Read from the main checkout, so that a task's branch cannot change the rules it is held to. */
export function repoLayer(repo: Repo): SettingsLayer {
  const path = join(mainCheckout(repo), REPO_SETTINGS_FILE);
  return settingsLayer(readJsonc(path), path, "repo");
}

function settingsLayer(data: unknown, source: string, owner: "user" | "repo"): SettingsLayer {
  if (Array.isArray(data)) throw failed("invalid", `${source} holds a list.`, "Settings are one JSON object.");
  const values = validate(v.record(v.string(), v.unknown()), data ?? {}, source);
  for (const key of Object.keys(values)) {
    if (!Object.hasOwn(KEYS, key)) {
      throw failed("invalid", `${source}: ${key} is not a setting.`, didYouMean(key, Object.keys(KEYS), "Remove it."));
    }
    if (owner === "repo" && KEYS[key] === "user") {
      throw failed("invalid", `${source}: a repository cannot set ${key}.`, `Move it to ${userSettingsPath()}.`);
    }
  }
  return { source, values };
}

/** A repo's list replaces the user's; plain defu would join them. */
const overlay = createDefu((merged, key, value) => {
  if (!Array.isArray(value)) return false;
  merged[key] = value;
  return true;
});

/** The repo's settings over the user's. `schema` is a `v.object` of the caller's keys, each optional. */
export function readSettings<Schema extends v.GenericSchema>(schema: Schema, repo?: Repo): v.InferOutput<Schema> {
  return mergeSettings(schema, repo ? [repoLayer(repo), userLayer()] : [userLayer()]);
}

/** The first layer wins. */
export function mergeSettings<Schema extends v.GenericSchema>(
  schema: Schema,
  layers: SettingsLayer[],
): v.InferOutput<Schema> {
  for (const { values, source } of layers) validate(schema, values, source);
  return validate(schema, overlay({}, ...layers.map(({ values }) => values)), "The settings");
}
