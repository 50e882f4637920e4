import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { BOUNDS, countIdleRounds, mayGrow } from "../../src/jobs/delegation/bounds.ts";
import { type Child, nextRoundStep } from "../../src/jobs/delegation/decide.ts";
import { FAILURE_POLICIES } from "../../src/jobs/queue/job.ts";
import { ordersGitWork, routeMessage } from "../../src/jobs/queue/route.ts";

const SEED = { seed: 6, numRuns: 300 };

test.each([
  ["Please review this PR", "review"],
  ["Do a code\nreview, then refactor", "review"],
  ["IMPLEMENT login.", "implement"],
  ["Add tests for the cart", "implement"],
  ["Explain the credit dispatch", "ask"],
  ["How did they implement login?", "ask"],
  ["Look at src/patch.ts and edit-form", "ask"],
  ["Hmm", "ask"],
])("%j is routed to %s", (message, action) => {
  expect<string>(routeMessage(message, {})).toBe(action);
});

test("flags outrank any words, and a word inside another never selects a writing job", async () => {
  const verb = fc.constantFrom("edit", "patch", "implement", "modify", "refactor");
  const property = fc.property(verb, fc.stringMatching(/^[a-zé_]{1,3}$/), (word, affix) => {
    expect(routeMessage(`Now ${word} it`, {})).toBe("implement");
    expect(routeMessage(`Now ${affix}${word} and ${word}${affix}`, {})).toBe("ask");
    expect(routeMessage(word, { pr: 1 })).toBe("review");
    expect(routeMessage(affix, { pr: 1, task: "t" })).toBe("implement");
    expect(routeMessage(word, { action: "ask", task: "t" })).toBe("ask");
  });
  await fc.assert(property, SEED);
});

test("orders about git are told from questions about it", () => {
  const orders = ["Fix it, then push to origin", "Create a branch for it", "git commit -a", "Please open a PR"];
  const questions = ["Why did the last commit fail?", "Summarise the commit history", "How do I create a branch?"];
  expect([...orders, ...questions].filter(ordersGitWork)).toEqual(orders);
});

test("any round comes to an end, and no child starts before its deps have succeeded", async () => {
  const plan = fc.record({
    deps: fc.uniqueArray(fc.nat(5), { maxLength: 2 }),
    failure_policy: fc.constantFrom(...FAILURE_POLICIES),
    synthesis_rule: fc.constantFrom("summary" as const, "summary" as const, "vote" as const),
    retry: fc.nat(2),
    failures: fc.constantFrom(0, 0, 0, 1, 3),
    approves: fc.boolean(),
  });
  const property = fc.property(
    fc.array(plan, { maxLength: 6 }),
    fc.array(fc.nat(), { minLength: 1 }),
    (plans, picks) => {
      const children = plans.map((planned, n) => {
        const deps = planned.deps.filter((dep) => dep < n).map(String);
        const status = (deps.length > 0 ? "held" : "queued") as Child["status"];
        return { ...planned, id: String(n), deps, status, runs: 0 };
      });
      const view = () =>
        children.map((child) => ({
          ...child,
          approves: child.approves && child.status === "succeeded",
          mayRetry: child.runs <= child.retry,
        }));
      let step = nextRoundStep(view(), false);
      for (let moves = 0; "id" in step || step.kind === "wait"; moves++, step = nextRoundStep(view(), false)) {
        expect(moves).toBeLessThan(100);
        const ready = children.filter(({ status }) => status === "queued" || status === "working");
        const child = "id" in step ? children[Number(step.id)]! : ready[picks[moves % picks.length]! % ready.length]!;
        if (step.kind !== "wait") child.status = step.kind === "skip" ? "skipped" : "queued";
        else if (child.status === "working") child.status = ++child.runs > child.failures ? "succeeded" : "failed";
        else {
          expect(child.deps.filter((dep) => children[Number(dep)]!.status !== "succeeded")).toEqual([]);
          child.status = "working";
        }
      }
      const failed = children.filter(({ status }) => status === "failed");
      expect(children.filter(({ status }) => !["succeeded", "failed", "skipped"].includes(status))).toEqual([]);
      expect(failed.map(({ runs }) => runs)).toEqual(failed.map(({ retry }) => retry + 1));
      const has = (policy) => failed.some(({ failure_policy }) => failure_policy === policy);
      const outvoted =
        children.some((child) => child.synthesis_rule === "vote") && view().some(({ approves }) => !approves);
      if (has("block_parent")) expect(step.kind).toBe("block");
      else if (has("escalate_human")) expect(step.kind).toBe("pause");
      else expect(step.kind).toBe(outvoted && !has("escalate") ? "block" : "continue");
    },
  );
  await fc.assert(property, SEED);
});

const YOUNG = {
  killed: false,
  depth: 0,
  delegations: 1,
  jobs: 1,
  ageMs: 0,
  tokens: 0,
  costUsd: 0,
  repeats: 0,
  idleRounds: 0,
};

test("a tree may grow only while the batch and its continuation fit", async () => {
  const property = fc.property(fc.nat(10), fc.nat(20), fc.nat(70), (depth, delegations, jobs) => {
    const fits = depth + 1 <= 8 && delegations <= 16 && jobs + delegations + 1 <= 64;
    expect("stop" in mayGrow({ ...YOUNG, depth, delegations, jobs })).toBe(!fits);
  });
  await fc.assert(property, SEED);
});

test("age, cost and rounds that bring nothing new stop a tree", () => {
  expect(mayGrow({ ...YOUNG, ageMs: BOUNDS.ageMs + 1 })).toEqual({ stop: "the tree may run for only 2h" });
  expect(mayGrow({ ...YOUNG, costUsd: 2, maxCostUsd: 2 })).toEqual({ stop: "the tree has used its $2" });
  const after = (effects) => mayGrow({ ...YOUNG, idleRounds: countIdleRounds([...effects]) });
  expect(["", "aab", "abab", "aaaa"].map(after)).toEqual([
    { warning: null },
    { warning: null },
    { warning: expect.stringContaining("Two rounds") },
    { stop: expect.stringContaining("nothing new") },
  ]);
});
