// Which attempt is best: facts in, an order out, with the rule that decided each place.

import type { Check } from "../../landing/gate/facts.ts";
import type { Usage } from "../../runtimes/runtime.ts";

/** The gate's three verdicts, and what an attempt is when the gate has nothing to say. `failed`: it met an error. */
export type AttemptVerdict = "landed" | "ready" | "pending" | "blocked" | "empty" | "failed" | "removed";

/** A figure that is not known is null. */
export type Measures = {
  files: number | null;
  insertions: number | null;
  deletions: number | null;
  /** How long its agent has worked. */
  seconds: number | null;
  usage: Usage;
};

export type Entrant = Measures & {
  verdict: AttemptVerdict;
  checks: Pick<Check, "state">[];
  judge: { rank: number; reason: string } | null;
};

/** `rule` is what puts it ahead of the next; null for the last. */
export type Ranked = { rank: number; rule: string | null };

const TIERS: Record<AttemptVerdict, number> = {
  landed: 0,
  ready: 1,
  pending: 2,
  blocked: 2,
  empty: 3,
  failed: 4,
  removed: 5,
};

/** The lower figure wins, and the first rule in which two differ decides. A rule passes over a figure that any of them lacks. */
const RULES: [rule: string, figure: (entrant: Entrant) => number | null][] = [
  ["the better verdict", ({ verdict }) => TIERS[verdict]],
  ["no failed check", ({ checks }) => Number(checks.some(({ state }) => state === "failed"))],
  ["more checks passed", ({ checks }) => -checks.filter(({ state }) => state === "passed").length],
  ["the better verdict", ({ verdict }) => Number(verdict === "blocked")],
  ["the judge's ranking", ({ judge }) => judge?.rank ?? Number.POSITIVE_INFINITY],
  ["the smaller change", linesOf],
  ["fewer tokens", tokensOf],
  ["less time", ({ seconds }) => seconds],
];

/** Best first. Those that no rule tells apart stay in the order given. */
export function rankAttempts<Each extends Entrant>(entrants: Each[]): (Ranked & Each)[] {
  return settle(entrants, RULES, null).map(([entrant, rule], index) => ({ rank: index + 1, ...entrant, rule }));
}

/** `last` is what puts all of these ahead of the rest. */
function settle<Each extends Entrant>(tied: Each[], rules: typeof RULES, last: string | null): [Each, string | null][] {
  const [first, ...rest] = rules;
  if (!first)
    return tied.map((entrant, index) => [
      entrant,
      index < tied.length - 1 ? "the order in which they were made" : last,
    ]);
  const [rule, figure] = first;
  if (tied.some((entrant) => figure(entrant) === null)) return settle(tied, rest, last);
  const levels = [...Map.groupBy(tied, (entrant) => figure(entrant) ?? 0)].sort(([a], [b]) => a - b);
  return levels.flatMap(([, level], index) => settle(level, rest, index < levels.length - 1 ? rule : last));
}

export function tokensOf({ usage: { input_tokens, output_tokens } }: Pick<Measures, "usage">): number | null {
  return input_tokens === null && output_tokens === null ? null : (input_tokens ?? 0) + (output_tokens ?? 0);
}

function linesOf({ insertions, deletions }: Measures): number | null {
  return insertions === null || deletions === null ? null : insertions + deletions;
}
