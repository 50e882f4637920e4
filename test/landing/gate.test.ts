import { expect, test } from "bun:test";
import * as fc from "fast-check";
import type { GateFacts } from "../../src/landing/gate/facts.ts";
import { judge } from "../../src/landing/gate/gate.ts";

const review = (reviewer, decision, commit = "new") => ({ reviewer, decision, commit, text: "" });
const check = (state, commit = "new") => ({ name: "unit", state, commit, output: "" });
const READY: GateFacts = {
  head: "new",
  base: "main",
  dirtyFiles: [],
  atWork: [],
  scopeViolations: [],
  authors: ["lead"],
  reviews: [review("audit", "approved")],
  requiredReviews: 1,
  behind: 0,
  conflicts: [],
  checks: [check("passed")],
  route: "local",
  checksRequired: true,
  holds: [],
};

const FAULTS: [string, Partial<GateFacts>, string, string][] = [
  ["uncommitted files", { dirtyFiles: ["a.ts"] }, "clean", "blocked"],
  ["a fix job still at work", { atWork: ["job 4"] }, "idle", "pending"],
  ["a scope violation", { scopeViolations: ["b.ts"] }, "scope", "blocked"],
  ["an approval of an older commit", { reviews: [review("audit", "approved", "old")] }, "reviews", "pending"],
  ["the author's own approval", { reviews: [review("Lead", "approved")] }, "reviews", "pending"],
  [
    "one reviewer approving twice",
    { requiredReviews: 2, reviews: [review("audit", "approved"), review("AUDIT", "approved")] },
    "reviews",
    "pending",
  ],
  [
    "an approval taken back",
    { reviews: [review("audit", "approved"), review("audit", "changes_requested")] },
    "reviews",
    "blocked",
  ],
  [
    "an objection that nobody required",
    { requiredReviews: 0, reviews: [review("audit", "approved"), review("second", "changes_requested")] },
    "reviews",
    "blocked",
  ],
  ["a review that crashed", { reviews: [review("audit", "approved"), review("b", "failed")] }, "reviews", "blocked"],
  ["a base that moved", { behind: 2 }, "fresh", "pending"],
  ["an unknown distance", { behind: null }, "fresh", "pending"],
  ["a conflict", { conflicts: ["c.ts"] }, "conflicts", "blocked"],
  ["a conflict in unnamed files", { conflicts: "unnamed" }, "conflicts", "blocked"],
  ["a merge not yet tried", { conflicts: "unknown" }, "conflicts", "pending"],
  ["no checks yet", { checks: [] }, "checks", "pending"],
  ["a green check of an older commit", { checks: [check("passed", "old")] }, "checks", "pending"],
  ["a running check", { checks: [check("passed"), check("pending")], checksRequired: false }, "checks", "pending"],
  ["a red check", { checks: [check("pending"), check("failed")], checksRequired: false }, "checks", "blocked"],
  ["a draft", { holds: [{ state: "pending", detail: "a draft", next: "Wait." }] }, "route", "pending"],
];

const open = (facts) => judge(facts).checklist.filter(({ state }) => state !== "passed");

test.each(FAULTS)("%s keeps a task out", (_, fault, condition, state) => {
  expect(open({ ...READY, ...fault })).toMatchObject([{ condition, state }]);
  expect<string>(judge({ ...READY, ...fault }).verdict).toBe(state);
});

test.each<[string, Partial<GateFacts>]>([
  ["everything in order", {}],
  ["no checks, where that is allowed", { checks: [], checksRequired: false }],
  ["a red check of an older commit", { checks: [check("failed", "old"), check("passed")] }],
  ["an objection withdrawn", { reviews: [review("audit", "changes_requested"), review("audit", "approved")] }],
  [
    "an objection withdrawn at an older commit",
    { reviews: [review("b", "changes_requested", "older"), review("b", "approved", "old"), ...READY.reviews] },
  ],
])("%s is ready", (_, facts) => {
  expect(judge({ ...READY, ...facts })).toMatchObject({ verdict: "ready", reasons: [] });
});

test("any mix of faults gives every reason, and the gravest verdict", async () => {
  const mixes = fc.uniqueArray(fc.constantFrom(...FAULTS), { minLength: 1, selector: (fault) => fault[2] });
  await fc.assert(
    fc.property(mixes, (faults) => {
      const facts = Object.assign({}, READY, ...faults.map((fault) => fault[1]));
      expect<string[]>(
        open(facts)
          .map(({ condition }) => condition)
          .sort(),
      ).toEqual(faults.map((fault) => fault[2]).sort());
      expect(judge(facts).verdict).toBe(faults.some((fault) => fault[3] === "blocked") ? "blocked" : "pending");
    }),
    { seed: 7 },
  );
});

test("an objection to an older commit stands, whoever else approves, and though a second look failed", () => {
  const reviews = [review("b", "changes_requested", "older"), review("b", "failed", "old"), ...READY.reviews];
  expect(judge({ ...READY, reviews })).toMatchObject({
    verdict: "pending",
    reasons: [expect.stringContaining("by b")],
  });
});
