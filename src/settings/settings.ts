import { dirname, join } from "node:path";
import { createDefu } from "defu";
import * as v from "valibot";
import { mainCheckout, type Repo } from "../git/repo.ts";
import { failed } from "../platform/errors.ts";
import { readJsonc } from "../platform/jsonc.ts";
import { existsSync, lstatSync, statSync } from "../platform/lazy-fs.ts";
import { configDir } from "../platform/paths.ts";
import { closest } from "../platform/suggest.ts";
import { validate } from "../platform/validate.ts";
import { noteIgnoredSetting } from "./ignored.ts";

/** Every top-level key, and whether a repo may set it. Each concept keeps the schema of its own keys. */
const KEYS: Record<string, "user" | "both"> = {
  $schema: "both",
  agent: "both",
  model: "both",
  agent_args: "user",
  runtimes: "user",
  keep_days: "user",
  repos_dir: "user",
  host: "user",
  rows: "user",
  verify: "both",
  dependencies: "both",
  spares: "both",
  guard: "both",
  agents: "user",
  parallel_sessions: "user",
  jobs: "user",
  landing: "both",
  github: "user",
};

/** An unknown key under one of these is an error, since ignoring it could let work through. */
const STRICT_KEYS = ["landing", "guard", "verify"];

export const REPO_SETTINGS_FILE = ".wt.jsonc";

/** One settings file, with its top-level keys checked. */
export type SettingsLayer = { source: string; values: Record<string, unknown> };

export function userSettingsPath(): string {
  return join(configDir(), "config.jsonc");
}

export function userLayer(): SettingsLayer {
  return settingsLayer(userSettingsPath(), "user");
}

/** Read from the main checkout, so that a task's branch cannot change the rules it is held to. */
export function repoLayer(repo: Repo): SettingsLayer {
  return settingsLayer(join(mainCheckout(repo), REPO_SETTINGS_FILE), "repo");
}

function settingsLayer(source: string, owner: "user" | "repo"): SettingsLayer {
  checkReadable(source);
  const data = readJsonc(source);
  if (Array.isArray(data)) throw failed("invalid", `${source} holds a list.`, "Settings are one JSON object.");
  const values = validate(v.record(v.string(), v.unknown()), data ?? {}, source);
  for (const key of Object.keys(values)) {
    if (!Object.hasOwn(KEYS, key)) passOver(source, [key], Object.keys(KEYS));
    if (owner === "repo" && KEYS[key] === "user") {
      throw failed("invalid", `${source}: a repository cannot set ${key}.`, `Move it to ${userSettingsPath()}.`);
    }
  }
  return { source, values };
}

/** A link that leads nowhere must not pass for a repository with no rules, and a pipe would be waited on for ever. */
function checkReadable(path: string): void {
  if (existsSync(path)) {
    if (statSync(path).isFIFO()) throw failed("no-file", `${path} is a pipe.`, "Make it a file.");
    return;
  }
  let nearest = path;
  while (!existsSync(dirname(nearest))) nearest = dirname(nearest);
  if (!statSync(dirname(nearest)).isDirectory() || !lstatSync(nearest, { throwIfNoEntry: false })) return;
  const which = nearest === path ? "it" : nearest;
  throw failed(
    "no-file",
    `${path} cannot be read: ${which} is a link that leads nowhere.`,
    "Mend the link, or remove it.",
  );
}

/** A later release may know the key, so it only warns. A slip for one of the `known` keys is an error. */
function passOver(source: string, path: string[], known: string[]): void {
  const meant = closest(path.at(-1) ?? "", known);
  if (meant) throw failed("invalid", `${source}: ${path.join(".")} is not a setting.`, `Did you mean ${meant}?`);
  noteIgnoredSetting(source, path.join("."));
}

/** The parts of a valibot schema that tell which keys it takes. */
type Shape = { type: string; wrapped?: Shape; entries?: Record<string, Shape>; value?: Shape };

/** `value` less the keys that `shape` would reject as unknown. */
function withoutUnknown(shape: Shape | undefined, value: unknown, source: string, path: string[]): unknown {
  if (shape?.wrapped) return withoutUnknown(shape.wrapped, value, source, path);
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  if (!shape || !isObject || STRICT_KEYS.includes(path[0] ?? "")) return value;
  const { type, entries = {} } = shape;
  const kept = Object.entries(value).flatMap(([key, inner]) => {
    const known = Object.hasOwn(entries, key) ? entries[key] : shape.value;
    if (known || type !== "strict_object") return [[key, withoutUnknown(known, inner, source, [...path, key])]];
    passOver(source, [...path, key], Object.keys(entries));
    return [];
  });
  return Object.fromEntries(kept);
}

export function isBlankCheck(check: unknown): boolean {
  return typeof check === "string" && check.split("\n").every((line) => /^\s*(#|$)/.test(line));
}

/** For whoever is about to rely on `verify`: a command with nothing to run would pass, and count as a check. */
export function rejectBlankChecks(repo: Repo): void {
  const layer = [repoLayer(repo), userLayer()].find(({ values }) => values.verify !== undefined);
  if (!layer || ![layer.values.verify].flat().some(isBlankCheck)) return;
  throw failed(
    "invalid",
    `${layer.source}: verify holds an empty check.`,
    "Write a command there, or remove the entry.",
  );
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
  const known = layers.map((layer) => {
    const values = withoutUnknown(schema, layer.values, layer.source, []) as SettingsLayer["values"];
    validate(schema, values, layer.source);
    return values;
  });
  return validate(schema, overlay({}, ...known), "The settings");
}
