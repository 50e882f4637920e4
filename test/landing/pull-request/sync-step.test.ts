import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { syncStep } from "../../../src/landing/pull-request/sync-step.ts";

test.each([
  ["added", "none", "here", "push"],
  ["none", "added", "there", "fast-forward"],
  ["added", "added", "neither", "merge"],
  ["rewritten", "none", "neither", "replace"],
  ["none", "rewritten", "here", "follow"],
  ["rewritten", "added", "neither", "refuse"],
  ["added", "rewritten", "here", "refuse"],
  ["unknown", "unknown", "there", "fast-forward"],
  ["unknown", "unknown", "neither", "refuse"],
])("%s here, %s there, ahead %s: %s", (here, there, ahead, step) => {
  expect(syncStep({ here, there, ahead, ownsBranch: true })).toBe(step);
});

test("a tip is dropped only if its side has not moved, and someone else's branch is never overwritten", async () => {
  const movement = fc.constantFrom("none", "added", "rewritten", "unknown");
  const ahead = fc.constantFrom("here", "there", "neither");
  await fc.assert(
    fc.property(fc.record({ here: movement, there: movement, ahead, ownsBranch: fc.boolean() }), (facts) => {
      const needs = {
        replace: { there: "none", ownsBranch: true },
        follow: { here: "none" },
        push: { ahead: "here" },
        "fast-forward": { ahead: "there" },
      };
      expect(facts).toMatchObject(needs[syncStep(facts)] ?? {});
    }),
  );
});
