import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CHECKOUT } from "../support/lab.ts";

test.each(["wt", "github-guard", "agent-notify"])("%s starts with no package, and without node:fs", (tool) => {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const files = new Set([`${CHECKOUT}/entrypoints/${tool}.ts`]);
  const others = new Set<string>();
  for (const file of files) {
    if (!file.endsWith(".ts")) continue;
    for (const { kind, path } of transpiler.scanImports(readFileSync(file, "utf8"))) {
      if (kind !== "import-statement") continue;
      if (path.startsWith(".")) files.add(join(dirname(file), path));
      else others.add(path);
    }
  }
  expect(files.size).toBeGreaterThan(3);
  expect([...others].filter((name) => name !== "node:path" && name !== "bun:sqlite")).toEqual([]);
});
