import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { withLinks } from "../../src/landing/pull-request/links.ts";
import { variableNames } from "../../src/model/sets.ts";

test("every member gets a variable of its own that a shell can read", async () => {
  expect(variableNames(["/a/web-app", "/b/web.app.git", "/c/日本"])).toEqual([
    "WT_SET_WEB_APP",
    "WT_SET_WEB_APP_2",
    "WT_SET_REPO",
  ]);
  const folder = fc.string({ unit: fc.constantFrom("a", "A", "-", "_", "2", "é", " "), maxLength: 4 });
  await fc.assert(
    fc.property(fc.array(folder), (folders) => {
      const names = variableNames(folders.map((name) => `/repos/${name}`));
      expect(new Set(names).size).toBe(folders.length);
      for (const name of names) expect(name).toMatch(/^WT_SET_[A-Z0-9_]+$/);
    }),
    { seed: 19 },
  );
});

test("new links replace the old, and leave a person's words around them", async () => {
  const words = fc.string({ unit: fc.constantFrom("a", "\r\n", "$&", "<!-- coppice:set -->"), minLength: 1 });
  await fc.assert(
    fc.property(words, fc.constantFrom("", "\r\nThanks $1"), (before, after) => {
      expect(withLinks(withLinks(before, "old") + after, "new")).toBe(withLinks(before, "new") + after);
      expect(withLinks(before, "new")).toStartWith(before);
    }),
    { seed: 19 },
  );
});
