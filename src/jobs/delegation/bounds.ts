// Whether a tree may grow. Pure.
import { formatDuration } from "../../platform/duration.ts";

export const BOUNDS = { depth: 8, perResult: 16, jobs: 64, ageMs: 2 * 3_600_000 } as const;

export type TreeFacts = {
  killed: boolean;
  /** Of the job that delegates. */
  depth: number;
  delegations: number;
  /** Those that exist, and the continuations that are already owed. */
  jobs: number;
  ageMs: number;
  tokens: number;
  costUsd: number;
  maxTokens?: number;
  maxCostUsd?: number;
  /** How often this very set of delegations was made before. */
  repeats: number;
  /** How many of the latest rounds in a row brought nothing new. */
  idleRounds: number;
};

type Growth = { stop: string } | { warning: string | null };

export function mayGrow(facts: TreeFacts): Growth {
  const { delegations, maxTokens = Infinity, maxCostUsd = Infinity } = facts;
  const stops: [boolean, string][] = [
    [facts.killed, "the tree was killed"],
    [facts.depth >= BOUNDS.depth, `the tree may be only ${BOUNDS.depth} deep`],
    [delegations > BOUNDS.perResult, `a result may hold only ${BOUNDS.perResult} delegations`],
    // The batch counts, and so does its continuation.
    [facts.jobs + delegations + 1 > BOUNDS.jobs, `the tree may hold only ${BOUNDS.jobs} jobs`],
    [facts.ageMs > BOUNDS.ageMs, `the tree may run for only ${formatDuration(BOUNDS.ageMs)}`],
    [facts.tokens >= maxTokens, `the tree has used its ${maxTokens} tokens`],
    [facts.costUsd >= maxCostUsd, `the tree has used its $${maxCostUsd}`],
    [facts.repeats > 1, "the same delegations were made again after a warning"],
    [facts.idleRounds > 2, "another round brought nothing new after a warning"],
  ];
  const stop = stops.find(([applies]) => applies)?.[1];
  if (stop) return { stop };
  if (facts.repeats === 1) return { warning: "You had made these same delegations before. Once more ends the tree." };
  return { warning: facts.idleRounds === 2 ? "Two rounds brought nothing new. Another ends the tree." : null };
}

/** `effects` are those of the finished rounds, oldest first. */
export function countIdleRounds(effects: string[]): number {
  return effects.length - 1 - effects.findLastIndex((effect, index) => effects.indexOf(effect) === index);
}
