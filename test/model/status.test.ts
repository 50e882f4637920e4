import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { refuserOf } from "../../src/model/leases.ts";
import { deriveStatus, NO_FACTS } from "../../src/model/status.ts";
import { loosening } from "../../src/tasks/rules.ts";
import { isNotePath, scopeCheck } from "../../src/tasks/scope.ts";

const QUIET = { ...NO_FACTS, readiness: "1 commit" };
const fact = (text) => [{ text, since: "now" }];
const CAUSES = [
  ["planned", { isPlanned: true }],
  ["waiting", { questions: fact("asks") }],
  ["working", { work: fact("works") }],
  ["reviewing", { reviews: fact("reads") }],
  ["blocked", { failures: fact("failed") }],
  ["blocked", { blocks: ["conflicts"] }],
  ["idle", { awaits: ["an approval"] }],
  ["ready", { commits: 1 }],
];

test("of any set of causes, the first in the table gives the status", async () => {
  await fc.assert(
    fc.property(fc.subarray(CAUSES), (causes) => {
      expect(deriveStatus(Object.assign({}, QUIET, ...causes.map(([, facts]) => facts))).status).toBe(
        causes[0]?.[0] ?? "idle",
      );
    }),
    { seed: 1 },
  );
});

test.each([
  [{}, "landed"],
  [{ failures: fact("failed") }, "landed"],
  [{ work: fact("works") }, "working"],
  [{ questions: fact("asks") }, "waiting"],
  [{ uncommitted: ["a"] }, "idle"],
])("a task whose head has landed is landed only while nothing is active (%#)", (facts, status) => {
  expect(deriveStatus({ ...QUIET, landed: { text: "into main" }, ...facts }).status).toBe(status);
});

test("a reason is one short line, whatever an agent or a check has said", async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom("\n", "\r", "😀", "word ", "x".repeat(99)), { maxLength: 40 }), (parts) => {
      const { reason } = deriveStatus({ ...QUIET, failures: fact(`failed: ${parts.join("")}`), caveats: ["a\nb"] });
      expect([/^failed:[^\r\n]*$/.test(reason), reason.length <= 300, reason.isWellFormed()]).toEqual([
        true,
        true,
        true,
      ]);
    }),
    { seed: 1 },
  );
});

test.each([
  [{ mode: "present" }, []],
  [{ mode: "present", session: { state: "idle" } }, []],
  [{ mode: "present", session: { state: "working" } }, ["write"]],
  [{ mode: "present", session: { state: "waiting" } }, ["write"]],
  [{ mode: "read" }, ["write"]],
  [{ mode: "write" }, ["read", "write"]],
])("%j refuses %j", (holder, modes) => {
  expect(["present", "read", "write"].filter((mode) => refuserOf(mode, [holder]))).toEqual(modes);
});

test("a change that is not called a loosening lets no further path be written", async () => {
  const pattern = fc.constantFrom(".", "a", "a/", "./a/b", "ab", "b", "*.md", "a/*.md", "a/**");
  const scope = fc.record({ allow: fc.array(pattern, { maxLength: 3 }), forbid: fc.array(pattern, { maxLength: 2 }) });
  const paths = ["a/x", "a/b/x", "a/x.md", "ab/x", "b/x.md", "x.md", "x"];
  await fc.assert(
    fc.property(scope, scope, (before, after) => {
      const rules = (scope) => ({ base: "main", verify: [], scope });
      expect(loosening(rules(before), rules(before))).toBeNull();
      if (loosening(rules(before), rules(after)) === null)
        expect(paths.filter((path) => scopeCheck(before)(path) && !scopeCheck(after)(path))).toEqual([]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a note is Markdown or text with a note's name, at the top", () => {
  const paths = [
    "REPORT.md",
    "REPORT.txt",
    "X-REPORT.md",
    "TASKS_API.md",
    "AGENTS.md",
    "REPORTS.ts",
    "TASKS_queue.py",
    "src/AGENTS.md",
    "REPORTS/a.md",
    "notes.md",
  ];
  expect(paths.filter(isNotePath)).toEqual(paths.slice(0, 5));
});
