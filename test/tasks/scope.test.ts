import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkedScope, scopeCheck } from "../../src/tasks/scope.ts";

const allows = (pattern: string, path: string) => scopeCheck({ allow: [pattern], forbid: [] })(path) === null;

test.each([
  ["src/ui/", "src/ui/a.ts", true],
  ["src/ui", "src/ui/deep/a.ts", true],
  ["./src//ui/", "src/ui/a.ts", true],
  ["src/ui", "src/ui-kit/a.ts", false],
  ["README.md", "docs/README.md", false],
  [".", "any/thing", true],
  ["*.md", "docs/a.md", true],
  ["./*.md", "docs/a.md", false],
  ["src/*.ts", "src/deep/a.ts", false],
  ["src/**/*.ts", "src/.hidden/a.ts", true],
  ["packages/*/test", "packages/a/test/b.ts", true],
  ["{web,api}/", "api/a.ts", true],
  ["app/[id]/", "app/[id]/page.tsx", true],
  ["app/[id]/", "app/i/page.tsx", false],
  ["app/(shop)/[id]/**", "app/(shop)/[id]/page.tsx", true],
  ["app/(shop)/**", "app/shop/page.tsx", false],
  ["c++/**", "c++/a.cc", true],
  ["caf\u00e9/", "cafe\u0301/a", true],
  ["src/**", "src/two\nlines/a", true],
] as const)("%j against %j is %p", (pattern, path, expected) => {
  expect(allows(pattern, path)).toBe(expected);
});

test("forbidden wins, and no allowed list allows the rest", async () => {
  const part = fc.stringMatching(/^[a-z(.[é -]{0,3}[a-z]$/);
  const path = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => `x${parts.join("/")}`);
  await fc.assert(
    fc.property(path, path, (folder, rest) => {
      const file = `${folder}/${rest}`;
      expect(scopeCheck({ allow: [file, "**"], forbid: [folder] })(file)).toEqual({ path: file, pattern: folder });
      expect(scopeCheck({ allow: [], forbid: [folder] })(`${folder}x/${rest}`)).toBeNull();
      expect(allows(folder, `${folder}x/${rest}`)).toBe(false);
    }),
    { seed: 5 },
  );
});

test.each([
  ["", "is empty"],
  ["/src", "is absolute"],
  ["../other", "has .."],
  ["src\\ui", "backslash"],
  ["!src", "forbidden"],
])("the pattern %j is refused", (pattern, cause) => {
  expect(() => checkedScope({ allow: [pattern], forbid: [] })).toThrow(cause);
});
