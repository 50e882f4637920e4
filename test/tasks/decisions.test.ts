import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseStatus } from "../../src/git/changes.ts";
import { nameFrom, TASK_NAME } from "../../src/tasks/name.ts";
import { removalObstacles } from "../../src/tasks/removal/verdict.ts";

const some = fc.constantFrom([], [], ["x"]);
const maybe = fc.constantFrom(null, null, "x");
const facts = fc.record({
  name: fc.constant("task"),
  occupants: some,
  callerInside: fc.boolean(),
  nestedWorktrees: some,
  locked: fc.boolean(),
  dirtyFiles: some,
  includedEdits: some,
  offBranch: maybe,
  unsavedCommits: maybe,
  uncomparable: maybe,
  unsharedSubmodules: some,
});
const codes = (...args: Parameters<typeof removalObstacles>) => removalObstacles(...args).map(({ code }) => code);

test("each fact is an obstacle, --discard-commits waives one, and --force never waives a live agent", async () => {
  await fc.assert(
    fc.property(facts, (given) => {
      const { name, ...rest } = given;
      const all = codes(given, {});
      expect(all).toHaveLength(Object.values(rest).filter((fact) => (Array.isArray(fact) ? fact.length : fact)).length);
      expect(codes(given, { discardCommits: true })).toEqual(all.filter((code) => code !== "unmerged"));
      expect(codes(given, { force: true })).toEqual(
        all.filter((code) => ["in-use", "inside", "nested"].includes(code)),
      );
    }),
  );
});

test("any brief gives a valid name or none", async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.lorem({ maxCount: 30 })), (brief) => {
      expect(nameFrom(brief) || "none").toMatch(TASK_NAME);
    }),
  );
});

test("git's status is read whatever the paths hold", async () => {
  const path = fc.string({ unit: fc.constantFrom(...'a 1u?!#\n\t"é'), minLength: 1 });
  const [a, b] = ["a".repeat(40), "b".repeat(40)];
  await fc.assert(
    fc.property(path, path, (one, two) => {
      const output = `2 R. N... 100644 100644 100644 ${a} ${b} R90 ${one}\0${two}\0? ${two}\u00001 .M N... 100644 100644 100644 ${a} ${a} ${one}\0`;
      expect(parseStatus(output)).toEqual([
        { path: one, state: "R.", from: two, stagedBlobs: [b] },
        { path: two, state: "??", stagedBlobs: [] },
        { path: one, state: ".M", stagedBlobs: [] },
      ]);
    }),
  );
});
