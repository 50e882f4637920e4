import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { parseJsonc } from "../../platform/jsonc.ts";
import { closest, didYouMean } from "../../platform/suggest.ts";
import { validate } from "../../platform/validate.ts";
import { COORDINATOR } from "../team.ts";
import { branchOf, MemberFields, TmuxFields, type Topology, TopologyFields } from "./schema.ts";

export type ReadTopology = { topology: Topology; warnings: string[] };

const AnyObject = v.record(v.string(), v.unknown());
const Outline = v.object({ agents: v.optional(v.array(AnyObject), []), tmux: v.optional(AnyObject, {}) });

/** `-` is standard input. */
export function readTopology(path: string): ReadTopology {
  return parseTopology(readText(path), path === "-" ? "The topology" : path);
}

export function parseTopology(text: string, source: string): ReadTopology {
  const data = parseJsonc(text, source);
  if (Array.isArray(data) || !v.is(AnyObject, data)) {
    throw failed("invalid", `${source} holds no JSON object.`, "See what one looks like with: wt team propose");
  }
  const { agents, tmux } = validate(Outline, data, source);
  const warnings = [
    ...unknownKeys(data, TopologyFields, `${source}: `),
    ...agents.flatMap((member, index) => unknownKeys(member, MemberFields, `${source}: agents[${index}].`)),
    ...unknownKeys(tmux, TmuxFields, `${source}: tmux.`),
  ];
  const topology = validate(TopologyFields, data, source);
  checkDistinct(
    topology.agents.map(({ name }) => name),
    "name",
    source,
  );
  checkDistinct(topology.agents.map(branchOf), "branch", source);
  checkTargets(topology, source);
  return { topology, warnings };
}

/** Other tools add keys of their own, which do no harm. A slip for one of ours could drop a whole scope. */
function unknownKeys(data: object, schema: { entries: object }, place: string): string[] {
  const known = ["$schema", ...Object.keys(schema.entries)];
  return Object.keys(data)
    .filter((key) => !known.includes(key))
    .map((key) => {
      const meant = closest(key, known);
      if (meant) throw failed("invalid", `${place}${key} is not a known key.`, `Did you mean ${meant}?`);
      return `${place}${key} is not a known key, and is ignored.`;
    });
}

function checkDistinct(values: string[], field: string, source: string): void {
  const index = values.findIndex((value, at) => values.indexOf(value) !== at);
  if (index < 0) return;
  throw failed(
    "invalid",
    `${source}: agents[${index}].${field}: "${values[index]}" is used twice.`,
    `Give each member its own ${field}.`,
  );
}

function checkTargets({ agents, tmux }: Topology, source: string): void {
  const names = [COORDINATOR, ...agents.map(({ name }) => name)];
  const stranger = Object.keys(tmux.targets).find((name) => !names.includes(name));
  if (stranger === undefined) return;
  throw failed(
    "invalid",
    `${source}: tmux.targets.${stranger} is not in the team.`,
    didYouMean(stranger, names, "Remove it."),
  );
}
