import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readDialog } from "../../src/runtimes/common/dialog.ts";
import { fillIn } from "../../src/runtimes/defined/index.ts";

test("any prompt is one argument, as it stands", async () => {
  const piece = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("{model}", "{prompt}", "$&", "$1", " ", "\n"));
  const text = fc.array(piece, { minLength: 1 }).map((pieces) => `x${pieces.join("")}`);
  await fc.assert(
    fc.property(text, (prompt) => {
      const command = ["mine", "{prompt}", "--ask={PROMPT}", "--model={model}"];
      expect(fillIn(command, { prompt, model: "m" })).toEqual([prompt, `--ask=${prompt}`, "--model=m"]);
    }),
  );
});

test("with no value, a placeholder alone is empty and a longer argument is left out", () => {
  const command = ["mine", "--safe", "--ask", "{prompt}", "--model={model}"];
  expect(fillIn(command, { prompt: "", model: null })).toEqual(["--safe", "--ask", ""]);
});

test.each([
  ["Apply it? [y/N] ", true],
  ["Go on (yes/no)? ", true],
  ["Run it? (Y)es/(N)o/(D)on't ask again [Yes]: ", true],
  ["Apply it? [y/N] y\nDone.\n> ", false],
])("a question by line is a dialog: %p", (text, asks) => {
  expect(readDialog({ text, cursor: null, isScrolling: false, isWatched: false }) !== null).toBe(asks);
});
