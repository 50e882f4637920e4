import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readRanking } from "../../src/daemon/judge.ts";
import { planAttempts } from "../../src/tasks/create/attempts.ts";
import { rankAttempts } from "../../src/workflow/attempts/rank.ts";

const SEEDED = { seed: 20, numRuns: 200 };

const entrant = (name, { lines = 5, tokens = 100, states = ["passed"], ...rest }: any = {}) => ({
  ...{ name, verdict: "ready", files: 1, insertions: lines, deletions: 0, seconds: 9, judge: null },
  checks: states.map((state) => ({ state })),
  usage: { input_tokens: tokens, output_tokens: null },
  ...rest,
});

test.each([
  ["the better verdict", { lines: 90 }, { verdict: "pending", lines: 1 }],
  ["the better verdict", { verdict: "blocked", states: ["failed"] }, { verdict: "empty", states: [] }],
  ["no failed check", { verdict: "blocked", states: [] }, { verdict: "blocked", states: ["passed", "failed"] }],
  ["more checks passed", { verdict: "blocked" }, { verdict: "pending", states: ["pending"] }],
  ["the judge's ranking", { judge: { rank: 1 }, lines: 90 }, { judge: { rank: 2 } }],
  ["the better verdict", { judge: { rank: 2 } }, { judge: { rank: 1 }, verdict: "blocked" }],
  ["the smaller change", { lines: 4, tokens: 900 }, {}],
  ["fewer tokens", { tokens: 99, seconds: 90 }, {}],
  ["less time", { seconds: 8 }, { tokens: null }],
])("an attempt comes first for %s", (rule, better, worse) => {
  expect(rankAttempts([entrant("b", worse), entrant("a", better)])).toMatchObject([
    { rank: 1, name: "a", rule },
    { rank: 2, name: "b", rule: null },
  ]);
});

test("the order in which attempts were made decides only where the rule says so", async () => {
  const fields = fc.record({
    verdict: fc.constantFrom("ready", "pending", "blocked", "empty"),
    lines: fc.nat(2),
    tokens: fc.option(fc.nat(2)),
    states: fc.array(fc.constantFrom("passed", "failed", "pending"), { maxLength: 2 }),
  });
  await fc.assert(
    fc.property(fc.array(fields, { minLength: 2, maxLength: 6 }), (all) => {
      const entrants = all.map((each, index) => entrant(index, each));
      const [forward, backward] = [rankAttempts(entrants), rankAttempts(entrants.toReversed())];
      expect(forward.map(({ rule }) => rule)).toEqual(backward.map(({ rule }) => rule));
      expect(forward[0].name === backward[0].name).toBe(forward[0].rule !== "the order in which they were made");
      expect(forward[0].verdict === "ready").toBe(all.some(({ verdict }) => verdict === "ready"));
    }),
    SEEDED,
  );
});

test("attempts are named by what tells them apart, and never alike", async () => {
  const suffixes = (agents, each = 1) =>
    planAttempts(agents, each)
      ?.map(({ suffix }) => suffix)
      .join(" ");
  expect([suffixes(["claude"]), suffixes(["claude", "codex"]), suffixes([undefined], 2)]).toEqual([
    undefined,
    "claude codex",
    "1 2",
  ]);
  expect(suffixes(["claude", "codex", "claude"])).toBe("claude-1 claude-2 codex");
  expect(() => planAttempts(["claude"], 1e12)).toThrow("attempts");
  const agents = fc.array(fc.constantFrom("claude", "codex", "kimi"), { minLength: 2, maxLength: 5 });
  await fc.assert(
    fc.property(agents, fc.integer({ min: 1, max: 4 }), (agents, each) => {
      expect(new Set(suffixes(agents, each).split(" ").filter(Boolean)).size).toBe(agents.length * each);
    }),
    SEEDED,
  );
});

test("a judge's ranking counts only if it places each attempt once", async () => {
  expect([...readRanking(["1. **Tax-10:** Rounds: well", "A note", "`tax-1`: No test"], ["tax-1", "tax-10"])]).toEqual([
    ["tax-10", { rank: 1, reason: "Rounds: well" }],
    ["tax-1", { rank: 2, reason: "No test" }],
  ]);
  await fc.assert(
    fc.property(fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 4 }), (said) => {
      const known = said.filter((name) => name !== "c");
      const ranking = readRanking([{}, ...said.map((name) => `${name}: why`)], ["a", "b"]);
      expect(ranking && [...ranking.keys()]).toEqual(known.toSorted().join("") === "ab" ? known : null);
    }),
    SEEDED,
  );
});
