import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseCommands } from "../../../src/daemon/github/parse.ts";
import { helpComment, resultComment } from "../../../src/daemon/github/render.ts";

const job = (result) => ({
  ...{ id: "job-7", number: 7, agent: "audit", runtime: "codex", action: "review", state: "succeeded" },
  ...{ task: "cart", head: "abc123", commit: null, error: null },
  result: {
    decision: "changes_requested",
    findings: [],
    changes_made: [],
    tests_run: [],
    needs: [],
    delegations: [],
    ...result,
  },
});

test("a result names its agent, and leaves out empty sections", () => {
  expect(resultComment(job({ summary: "Two problems", findings: ["No test", { line: 3 }] }), "strict-reviewer")).toBe(
    `> **Agent:** audit
> **Runtime:** codex
> **Template:** strict-reviewer
> **Job:** job-7 (review)
> **Commit:** abc123

**Decision:** changes\\_requested

**Summary:** Two problems

**Findings**
- No test
- {"line":3}`,
  );
});

test("the largest result fits in one comment, and says what it left out", () => {
  const list = Array(500).fill("*".repeat(5000));
  const result = { summary: "\n*".repeat(500_000), findings: list, changes_made: list, tests_run: list, needs: list };
  const text = resultComment({ ...job(result), action: "ask" }, null);
  expect(text.length).toBeLessThan(60_000);
  expect(text).toMatch(/\*\*Needs\*\*\n.*…\n- and 499 more$/);
});

test("nothing that wt writes reads as a command, even without its mark", async () => {
  const line = fc.constantFrom("/wt merge", "@audit ask x", "\n", "\r", "\r\n", "```", "-->", " ");
  const text = fc.array(line).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(text, text, (summary, finding) => {
      expect(parseCommands(resultComment(job({ summary, findings: [finding] }), null), () => true)).toEqual([]);
    }),
  );
  expect(parseCommands(helpComment([{ name: "audit", capabilities: ["ask"] }]), () => true)).toEqual([]);
});
