import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseEnvironment } from "../../src/remote/login.ts";

test("a login's variables are read whole, whatever the profile prints around them", async () => {
  const text = fc.oneof(fc.string(), fc.constantFrom("a=b\nPATH=/elsewhere", "coppice-environment\n", "修复"));
  const variables = fc.uniqueArray(fc.tuple(fc.stringMatching(/^[A-Z_]{1,8}$/), text), {
    minLength: 1,
    selector: ([name]) => name,
  });
  await fc.assert(
    fc.property(fc.string(), variables, fc.string(), (before, pairs, after) => {
      const printed = pairs.map((pair) => `${pair.join("=")}\0`).join("");
      expect(parseEnvironment(`${before}coppice-environment\n${printed}${after}`)).toEqual(new Map(pairs));
      expect(parseEnvironment(`${before}${after}`)).toBeNull();
    }),
  );
});
