import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { extractAnswer } from "../../src/jobs/result/extract.ts";
import { checkAnswer } from "../../src/jobs/result/schema.ts";
import { listSnapshots } from "../../src/jobs/templates/catalog.ts";
import { parseTemplate, templateProblems } from "../../src/jobs/templates/template.ts";
import { headlessOf } from "../../src/runtimes/runtimes.ts";
import { parseGoal } from "../../src/workflow/goals/parse.ts";
import { CHECKOUT } from "../support/lab.ts";

const SEED = { seed: 6, numRuns: 200 };
const soup = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 20 }).map((list) => list.join(""));
const words = fc.stringMatching(/^[A-Za-z][a-z ]{0,12}[a-z]$/);

test("the last valid result wins, whatever surrounds it or is quoted inside it", async () => {
  const noise = soup("{", "}", '"', "\\", "\n", "```json", '"wt_result": {', '{"wt_result":{"decision":"no"}}', "x");
  const quoted = { wt_result: { decision: "failed", summary: "quoted" } };
  const answer = fc.record({
    key: fc.constantFrom("wt_result", "gitmoot_result"),
    summary: noise.map((text) => `s${text}`),
    indent: fc.constantFrom(0, 2),
    after: noise,
  });
  const property = fc.property(noise, fc.array(answer, { minLength: 1, maxLength: 3 }), (before, answers) => {
    const texts = answers.map(({ key, summary, indent, after }) => {
      return JSON.stringify({ [key]: { decision: "approved", summary, findings: [quoted] } }, null, indent) + after;
    });
    expect(extractAnswer(before + texts.join(""))).toMatchObject({ answer: { summary: answers.at(-1)!.summary } });
    expect(extractAnswer(before)).toHaveProperty("problems");
  });
  await fc.assert(property, SEED);
});

test("delegations are accepted exactly when their deps can be put in order", async () => {
  const graph = fc.array(fc.uniqueArray(fc.nat(4), { maxLength: 2 }), { minLength: 1, maxLength: 5 });
  const property = fc.property(graph, (edges) => {
    const ends = (node, path) =>
      node < edges.length && !path.includes(node) && edges[node]!.every((next) => ends(next, [...path, node]));
    const delegations = edges.map((deps, id) => ({
      id: `${id}`,
      agent: "a",
      action: "ask",
      prompt: "p",
      deps: deps.map(String),
    }));
    const checked = checkAnswer({ decision: "approved", summary: "s", delegations });
    expect("answer" in checked).toBe(edges.every((_, node) => ends(node, [])));
  });
  await fc.assert(property, SEED);
});

test("every fault of a result is reported at once", () => {
  const delegations = [
    { id: "a", agent: "x", action: "ask" },
    { id: "b", agent: "x", action: "ask", prompt: "p", timeout: "0s" },
  ];
  expect(checkAnswer({ decision: "approved", summary: " ", extra: 1, delegations })).toEqual({
    problems: [
      "summary: must not be blank",
      'delegations[0] (id "a"): prompt is required',
      expect.stringContaining('delegations[1] (id "b"): timeout'),
      "extra is not a known key",
    ],
  });
});

test("a goal's tasks keep their text, in any line ending, and code or quotes hold no tasks", async () => {
  const block = fc.oneof(
    words,
    fc.constantFrom(
      "```\n### Task 99: no\n```",
      "~~~~md\n```\n# No\n~~~~",
      "> ### Task 98: no",
      "#### Steps",
      "- a\n- b",
      "[spec]: https://example.com/spec",
      "<!--\n### Task 97: no\n-->",
      "| a |\n|---|\n| b |",
    ),
  );
  const task = fc.record({ title: words, blocks: fc.array(block, { maxLength: 5 }) });
  const property = fc.property(
    fc.array(task, { minLength: 1, maxLength: 4 }),
    fc.constantFrom("\n", "\r\n"),
    (tasks, end) => {
      const sections = tasks.flatMap(({ title, blocks }, n) => [`### Task ${n + 1}: ${title}`, ...blocks]);
      const text = ["# Plan", ...sections, "## Notes", "For people"].join("\n\n").replaceAll("\n", end);
      expect(parseGoal(text, "GOAL.md")).toEqual({
        title: "Plan",
        missed: [],
        tasks: tasks.map(({ title, blocks }, n) => ({ number: n + 1, title, brief: [title, ...blocks].join("\n\n") })),
      });
    },
  );
  await fc.assert(property, SEED);
});

test.each([
  ["# Plan\n", "has no tasks"],
  ["### Task 1: A\n### Task 01: B\n", "Task 1 twice"],
  ["### Task 1:\n", "no title"],
])("a goal that would lose a task is refused: %j", (text, cause) => {
  expect(() => parseGoal(text, "GOAL.md")).toThrow(cause);
});

test.each(["## Task 2: B", "### Task 2 - B", "###Task 2: B", "<details>\n### Task 2: B", "```\n### Task 2: B"])(
  "what only looks like a task is named: %j",
  (text) => {
    const { tasks, missed } = parseGoal(`### Task 1: A\n#### Task 1.1: Step\n${text}\n`, "GOAL.md");
    expect([tasks.length, missed]).toEqual([1, text.split("\n").slice(-1)]);
  },
);

test.each([
  "\x1b[1;32m### Task 2: B\x1b[0m",
  "### \x1b[1mTask 2\x1b(B\x1b[m: B",
  "\uFEFF### Task\u200b 2: B",
  "  ### Task 2: B ###",
])("a heading counts as it is seen: %j", (heading) => {
  const { tasks } = parseGoal(`### Task 1: A\n${heading}\ntext\n`, "GOAL.md");
  expect(tasks.map(({ brief }) => brief)).toEqual(["A", "B\n\ntext"]);
});

test("a goal is read up to its limits, and refused by name past them", () => {
  const list = (levels) => Array.from({ length: levels }, (_, level) => `${"  ".repeat(level)}- x`).join("\n");
  const goal = (body) => parseGoal(`### Task 1: A\n${body}\n\n### Task 2: B`, "GOAL.md");
  const slowForParsers = [`[a]: ${"b".repeat(3e5)}\n\n${"[a] ".repeat(1e5)}`, "> a\nb\n".repeat(1e5)];
  for (const body of [list(100), "#\n".repeat(19_998), ...slowForParsers]) expect(goal(body).tasks).toHaveLength(2);
  expect(() => goal(list(101))).toThrow("GOAL.md, line 102: lists and quotes are nested past the limit of 100");
  expect(() => goal(">".repeat(1e6))).toThrow("limit of 100");
  expect(() => goal("#\n".repeat(19_999))).toThrow("GOAL.md is over the limit of 20000 headings");
});

test("the built-in templates are valid, and one that lacks any field is not", async () => {
  const planner = await Bun.file(join(CHECKOUT, "src/jobs/templates/builtin/planner.md")).text();
  for (const { content } of listSnapshots().slice(0, 2)) expect(templateProblems(content!)).toEqual([]);
  for (const [line, key] of planner.split("\n---\n")[0]!.matchAll(/^(\w+): .*/gm)) {
    expect(templateProblems(planner.replace(line, ""))).toEqual([`${key} is required`]);
  }
  expect(templateProblems(planner.replace("[planning]", "[captured-workflow]"))).toHaveLength(9);
  const property = fc.property(fc.nat(300), soup("---\n", ": ", "[", "&a ", "*a", "\t", '"', "\n"), (at, damage) => {
    const text = planner.slice(0, at) + damage + planner.slice(at);
    if (templateProblems(text).length === 0) expect(parseTemplate(text, "t").body).toStartWith("# ");
    expect(templateProblems(text.replaceAll("\n", "\r\n")).length).toBe(templateProblems(text).length);
  });
  await fc.assert(property, SEED);
});

test("a line of a runtime's output that has an unknown shape says nothing", async () => {
  const kinds = fc.constantFrom("result", "system", "item.completed", "turn.failed", "meta");
  const property = fc.property(
    kinds,
    fc.dictionary(fc.constantFrom("message", "item", "usage"), fc.jsonValue()),
    (type, rest) => {
      const line = JSON.stringify({ ...rest, type, role: type });
      for (const name of ["claude", "codex", "kimi"] as const) {
        expect([line, line.slice(0, -1)].flatMap((text) => headlessOf(name).readLine!(text))).toEqual([]);
      }
    },
  );
  await fc.assert(property, SEED);
});
