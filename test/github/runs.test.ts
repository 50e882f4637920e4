import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { newestRuns } from "../../src/github/runs.ts";

const run = (id, more = {}) => ({
  id,
  name: "test",
  app: "a",
  conclusion: "success",
  startedAt: null,
  workflow: null,
  ...more,
});
const ids = (runs) => runs.map(({ id }) => id).sort((a, b) => a - b);

test("each app's check is judged by its newest run, in whatever order they are listed", async () => {
  const kinds = fc.record({
    name: fc.constantFrom("test", "lint"),
    app: fc.constantFrom("a", "b"),
    conclusion: fc.constantFrom("success", "failure", "cancelled", null),
  });
  const listings = fc.array(kinds).chain((all) => {
    const runs = all.map((kind, id) => run(id, kind));
    return fc.tuple(fc.constant(runs), fc.shuffledSubarray(runs, { minLength: runs.length }));
  });
  await fc.assert(
    fc.property(listings, ([runs, listed]) => {
      const last = new Map(runs.map((each) => [each.app + each.name, each]));
      expect(ids(newestRuns(listed))).toEqual(ids([...last.values()]));
    }),
  );
});

test("a run that was started again is the newest, and a failure on another event is not replaced", () => {
  const again = run(1, { startedAt: "2026-01-02T00:00:00Z" });
  expect(newestRuns([again, run(2, { startedAt: "2026-01-01T00:00:00Z" })])).toEqual([again]);
  const on = (event) => ({ workflow: { id: 7, event } });
  expect(ids(newestRuns([run(1, { ...on("pull_request"), conclusion: "failure" }), run(2, on("push"))]))).toEqual([
    1, 2,
  ]);
});
