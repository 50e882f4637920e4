// The one argument parser. citty's own accepts unknown flags and loses values that start with a dash.
import { usage } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/suggest.ts";

/** What shell completion offers for a value. */
export type Completion = "task" | "kept" | "landed" | "attempts" | "repo" | "agent" | "host" | "task-or-host" | "file";

type Common = {
  description: string;
  required?: boolean;
  valueHint?: string;
  complete?: Completion;
  /** Further `options`, which depend on the user's settings. */
  more?(): string[];
};
export type ArgumentSpec =
  /** Optional unless `required`. With `multiple` it takes all the words that remain; with `afterDashes`, just those after `--`. */
  | (Common & { type: "positional"; multiple?: boolean; options?: readonly string[]; afterDashes?: boolean })
  /** With `multiple` it may repeat; otherwise the last value wins. With `commas` that may join several options. */
  | (Common & {
      type: "string";
      alias?: string;
      multiple?: boolean;
      commas?: true;
      default?: string;
      options?: readonly string[];
    })
  | (Common & { type: "integer"; alias?: string; default?: number; min?: number })
  /** Also written `--flag=false`. */
  | (Common & { type: "boolean"; alias?: string; default?: boolean });
export type ArgumentSpecs = Record<string, ArgumentSpec>;

type Value<Spec> = Spec extends { type: "integer" }
  ? number
  : Spec extends { commas: true }
    ? string
    : Spec extends { options: readonly (infer Option)[] }
      ? Option
      : string;
export type Parsed<Specs extends ArgumentSpecs> = {
  [Name in keyof Specs]: Specs[Name] extends { type: "boolean" }
    ? boolean
    : Specs[Name] extends { multiple: true }
      ? Value<Specs[Name]>[]
      : Specs[Name] extends { required: true } | { default: unknown }
        ? Value<Specs[Name]>
        : Value<Specs[Name]> | undefined;
};

/** For a command line that has not been parsed, or cannot be. */
export function asksForJson(argv: string[]): boolean {
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  return /^--json(=true)?$/.test(flags.findLast((word) => /^--json(=|$)/.test(word)) ?? "");
}

/** Returns "help" for `-h` or `--help` in a flag's place. `command` names the command in errors: "wt new". */
export function parseArguments<Specs extends ArgumentSpecs>(
  specs: Specs,
  argv: string[],
  command: string,
  warn?: (remark: string) => void,
): Parsed<Specs> | "help" {
  const help = `See: ${command} -h`;
  const given = new Map<string, string[]>();
  const words: string[] = [];
  const rest = [...argv];
  const tail: string[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") (Object.values(specs).some(isAfterDashes) ? tail : words).push(...rest.splice(0));
    else if (word === "-h" || word === "--help") return "help";
    else if (!looksLikeFlag(word)) words.push(word);
    else {
      const { flag, inline } = splitFlag(word);
      const [name, spec] = findFlag(specs, flag, command);
      const value = inline ?? (spec.type === "boolean" ? "true" : rest.shift());
      if (value === undefined) throw usage("missing-value", `${flag} needs a value.`, help);
      given.set(name, [...(given.get(name) ?? []), value]);
    }
  }
  const parsed: Record<string, unknown> = {};
  for (const [name, spec] of Object.entries(specs)) {
    const multiple = "multiple" in spec && spec.multiple;
    const label = spec.type === "positional" ? `${isAfterDashes(spec) ? "-- " : ""}<${name}>` : `--${name}`;
    const source = isAfterDashes(spec) ? tail : words;
    const texts = spec.type === "positional" ? source.splice(0, multiple ? source.length : 1) : (given.get(name) ?? []);
    if (texts.length === 0 && spec.required) throw usage("missing-argument", `${command} needs ${label}.`, help);
    const values = texts.map((text) => convert(spec, text, label, help));
    if (!multiple && spec.type !== "boolean" && new Set(texts).size > 1)
      warn?.(`${label} takes one value and was given ${texts.length}. Only the last counts.`);
    const fallback = "default" in spec ? spec.default : spec.type === "boolean" ? false : undefined;
    parsed[name] = multiple ? values : (values.at(-1) ?? fallback);
  }
  if (words.length > 0) {
    const places = Object.keys(specs).filter((name) => specs[name]?.type === "positional");
    const takes = places.length > 0 ? `only <${places.join("> <")}>, and flags` : "only flags";
    const next = `It takes ${takes}.${words.length > 1 ? " Quote text that has spaces." : ""} ${help}`;
    throw usage("extra-argument", `${command} does not take "${words[0]}".`, next);
  }
  return parsed as Parsed<Specs>;
}

export function isAfterDashes(spec: ArgumentSpec): boolean {
  return spec.type === "positional" && spec.afterDashes === true;
}

/** A lone dash, and prose such as "- fix this" or "--force is broken", are words. */
function looksLikeFlag(word: string): boolean {
  return /^(--[^\s=]+(=|$)|-[A-Za-z]\S*$)/.test(word);
}

/** `--repo=x` and `-rx` carry their value inline. */
export function splitFlag(word: string): { flag: string; inline: string | undefined } {
  const [, flag = "", inline] =
    (word.startsWith("--") ? /^([^=]+)(?:=(.*))?$/s : /^(..)(?:=?(.+))?$/s).exec(word) ?? [];
  return { flag, inline };
}

export function flagsIn(specs: ArgumentSpecs): [name: string, ArgumentSpec][] {
  return Object.entries(specs).filter(([, spec]) => spec.type !== "positional");
}

export function flagNamed(specs: ArgumentSpecs, flag: string): [name: string, ArgumentSpec] | undefined {
  return flagsIn(specs).find(([name, spec]) => {
    const alias = "alias" in spec ? spec.alias : undefined;
    return flag === `--${name}` || (alias !== undefined && flag === (alias.length === 1 ? `-${alias}` : `--${alias}`));
  });
}

function findFlag(specs: ArgumentSpecs, flag: string, command: string): [string, ArgumentSpec] {
  const found = flagNamed(specs, flag);
  if (found) return found;
  const known = flagsIn(specs).flatMap(([name]) => (flag === `--no-${name}` ? [] : `--${name}`));
  const isMisplaced = flag === "-H" && command.startsWith("wt ");
  const next = isMisplaced
    ? `Put it first: wt -H <host>${command.slice(2)}`
    : Object.values(specs).some(isAfterDashes)
      ? `Put -- before the command to run. See: ${command} -h`
      : didYouMean(flag, known, `See: ${command} -h`);
  throw usage("unknown-flag", `${command} has no flag ${flag}.`, next);
}

function convert(spec: ArgumentSpec, text: string, label: string, help: string): string | number | boolean {
  const reject = (expected: string, next = help): never => {
    throw usage("bad-value", `${label} takes ${expected}, not "${text}".`, next);
  };
  if (spec.type === "boolean") return text === "true" || (text === "false" ? false : reject("true or false"));
  if (spec.type === "integer") {
    const min = spec.min ?? 0;
    return /^\d{1,15}$/.test(text) && Number(text) >= min ? Number(text) : reject(`a whole number from ${min}`);
  }
  const parts = "commas" in spec ? text.split(",") : [text];
  if (parts.every((part) => spec.options?.includes(part) ?? true)) return text;
  const options = [...(spec.options ?? []), ...(spec.more?.() ?? [])];
  const wrong = parts.find((part) => !options.includes(part));
  return wrong === undefined ? text : reject(`one of ${options.join(", ")}`, didYouMean(wrong, options, help));
}
