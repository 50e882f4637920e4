import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { shellLine } from "../../src/platform/shell-quote.ts";
import { Lab, requireProgram } from "../support/lab.ts";

test.each(["dash", "bash", "zsh", "fish"])("%s reads every quoted word back as it was", async (shell) => {
  await using lab = new Lab();
  const unit = fc.constantFrom(..."a1 '\"\\$`!*?[]{}()<>|&;#~=%^@,:-\n\té界");
  const words = await fc.sample(fc.string({ unit, maxLength: 8 }), { numRuns: 500 });
  const { stdout } = await lab.run([requireProgram(shell), "-c", shellLine(["/usr/bin/printf", "%s\\0", ...words])]);
  expect(stdout.split("\0").slice(0, -1)).toEqual(words);
});
