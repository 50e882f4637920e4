import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseCommands } from "../../../src/daemon/github/parse.ts";

const parse = (body) => parseCommands(body, (name) => name === "audit");
const job = (agent, action, text = "") => ({ kind: "job", agent, action, text });

test.each([
  ["/wt help", { kind: "help" }],
  ["/wt", { kind: "help" }],
  ["/gitmoot status", { kind: "status" }],
  ["/wt merge", { kind: "merge" }],
  ["/wt retry j-1", { kind: "retry", job: "j-1" }],
  ["/gitmoot cancel j-1/delegation/A", { kind: "cancel", job: "j-1/delegation/A" }],
  ["/wt resume j-1 continue use  plan B", { kind: "resume", job: "j-1", choice: "continue", text: "use  plan B" }],
  ["/gitmoot audit review focus on edges", job("audit", "review", "focus on edges")],
  ["/wt lead implement $(fix) `it`", job("lead", "implement", "$(fix) `it`")],
  ["/wt ask lead why?", job("lead", "ask", "why?")],
  ["/wt status review", job("status", "review")],
  ["@audit ask: why?", job("audit", "ask", "why?")],
  ["\uFEFF/WT  Audit\tREVIEW\r\n", job("audit", "review")],
  ["Thanks!\n\n  /wt status", { kind: "status" }],
  ["```\ncode\n```\n/wt status", { kind: "status" }],
  ["> ```\n> code\n\n/wt status", { kind: "status" }],
  ["Use `<pre>` or <code>x</code>.\n/wt status", { kind: "status" }],
  ["/wt merge when Anna agrees", { kind: "invalid", line: "/wt merge when Anna agrees" }],
  ["/wt retry", { kind: "invalid", line: "/wt retry" }],
  ["/wt resume j-1 later", { kind: "invalid", line: "/wt resume j-1 later" }],
])("%j is a command", (body, command) => {
  expect(parse(body)).toEqual([command]);
});

test.each([
  "Try /wt merge",
  "`/wt merge`",
  "/wtf merge",
  "@Published var name",
  "@alice review this, please",
  "@audit is slow",
  "> /wt merge",
  "    /wt merge",
  "\t/wt merge",
  "```sh\n/wt merge\n```",
  "~~~\n```\n/wt merge",
  "````\n```\n/wt merge\n```\n````",
  "- ```\n  /wt merge\n  ```",
  "<!--\n/wt merge\n-->",
  "<PRE lang=sh>\n\n@audit ask x\n</pre>",
])("%j holds none", (body) => {
  expect(parse(body)).toEqual([]);
});

test("later lines continue a command's text, up to the next command", () => {
  expect(parse("@audit ask why does\r\n```\r\n/wt merge\r\n```\r\nfail?\r\n\r\n/wt status\r\nbye")).toEqual([
    job("audit", "ask", "why does\n```\n/wt merge\n```\nfail?"),
    { kind: "status" },
  ]);
});

const lines = fc.array(
  fc.oneof(fc.constantFrom("/wt merge", "@audit ask x", "```", "~~~", "<!--", "-->", "> a", ""), fc.string()),
);

test("nothing that is quoted, indented or fenced is a command", async () => {
  await fc.assert(
    fc.property(lines, (text) => {
      const fence = "`".repeat(40);
      expect(parse(text.map((line) => `> ${line}`).join("\n"))).toEqual([]);
      expect(parse(text.map((line) => `    ${line}`).join("\n"))).toEqual([]);
      expect(parse([fence, ...text, fence, "/wt help"].join("\n"))).toEqual([{ kind: "help" }]);
    }),
  );
});

test("line endings make no difference", async () => {
  await fc.assert(fc.property(lines, (text) => void expect(parse(text.join("\r\n"))).toEqual(parse(text.join("\n")))));
});
