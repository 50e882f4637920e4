import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseArguments } from "../../src/cli/kit/arguments.ts";

const SPECS = {
  name: { type: "positional", description: "" },
  prompt: { type: "string", alias: "p", description: "" },
  agent: { type: "string", options: ["claude", "codex"], default: "claude", description: "" },
  allow: { type: "string", multiple: true, description: "" },
  workers: { type: "integer", min: 1, description: "" },
  force: { type: "boolean", alias: "f", description: "" },
  watch: { type: "boolean", default: true, description: "" },
} as const;
const parse = (...argv: string[]) => parseArguments(SPECS, argv, "wt x");

test.each([
  [[], { agent: "claude", allow: [], force: false, watch: true }],
  [["-p", "--no-cache is broken"], { prompt: "--no-cache is broken" }],
  [["-p", "-h"], { prompt: "-h" }],
  [["--prompt=a=b", "-f"], { prompt: "a=b", force: true }],
  [["--prompt", "a", "--prompt="], { prompt: "" }],
  [["--allow", "a", "--allow=b"], { allow: ["a", "b"] }],
  [["--", "-h"], { name: "-h" }],
  [["- fix this"], { name: "- fix this" }],
  [["--watch=false", "--workers", "4"], { watch: false, workers: 4 }],
])("%j", (argv, expected) => {
  expect(parse(...argv)).toMatchObject(expected);
});

test.each([
  [["--froce"], "no flag --froce"],
  [["--prompt"], "needs a value"],
  [["--agent", "gpt"], "one of claude, codex"],
  [["--workers", "0"], "whole number from 1"],
  [["--force=maybe"], "true or false"],
  [["a", "b"], 'does not take "b"'],
])("%j is refused", (argv, message) => {
  expect(() => parse(...argv)).toThrow(message);
});

test("any text survives as a value, and as a word after --", async () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("--", "-h", "--force", "-"));
  await fc.assert(
    fc.property(text, fc.array(text), (word, list) => {
      const argv = ["-p", word, ...list.map((item) => `--allow=${item}`), "--", word];
      expect(parse(...argv)).toMatchObject({ prompt: word, name: word, allow: list, force: false });
    }),
  );
});

test("any command line is parsed or refused as wrong usage", async () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom("--", "-p", "--agent", "--workers", "-f", "--allow=", "--constructor"),
  );
  await fc.assert(
    fc.property(fc.array(word), (argv) => {
      try {
        parse(...argv);
      } catch (error) {
        expect(error).toMatchObject({ details: { exit: "usage" } });
      }
    }),
  );
});
