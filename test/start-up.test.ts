// What a command imports outright, it pays for at every start.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CHECKOUT } from "./support/lab.ts";

const transpiler = new Bun.Transpiler({ loader: "ts" });

/** The packages and built-in modules that a file loads before it runs, each with a file that imports it. */
function loadedBy(entry: string) {
  const [files, modules] = [new Set([resolve(CHECKOUT, entry)]), {} as Record<string, string>];
  for (const file of files) {
    for (const { kind, path } of file.endsWith(".ts") ? transpiler.scan(readFileSync(file)).imports : []) {
      if (kind !== "import-statement") continue;
      if (path.startsWith(".")) files.add(resolve(dirname(file), path));
      else modules[path] = file;
    }
  }
  return Object.entries(modules);
}

test.each(["entrypoints/wt.ts", "src/teams/enforce/enforce.ts"])(
  "a hook's %s loads no package, nor node:fs",
  (entry) => {
    expect(loadedBy(entry).filter(([name]) => !/^(node:path|bun:sqlite)$/.test(name))).toEqual([]);
  },
);

test.each(["new", "list", "show", "land", "rm"])("wt %s loads only the packages of its settings and output", (name) => {
  const light = /^(node:|bun:sqlite|valibot|defu|jsonc-parser|consola\/core)/;
  expect(loadedBy(`src/cli/commands/${name}.ts`).filter(([name]) => !light.test(name))).toEqual([]);
});
