// Each rule of biome.json about imports refuses what it should, and nothing else.
import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { CHECKOUT, Lab } from "./support/lab.ts";

const LAYERS = [
  ..."cli ui setup remote daemon workflow jobs teams landing sessions tasks model".split(" ").map((name) => [name]),
  ["guard", "notify", "azure"],
  ["runtimes", "rows", "github"],
  ["settings", "shell-syntax"],
  ["git"],
  ["platform"],
];
const FOLDERS = LAYERS.flat();
const depthOf = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));

/** Lints the files, under src/, and expects a complaint of this rule in just those marked true. */
async function expectRefused(rule: string, files: [name: string, text: string, refused: boolean][]) {
  await using lab = new Lab();
  const project = await lab.repo("project", { ".gitignore": "" });
  for (const name of ["biome.json", "test/support/awaited-properties.grit", "test/support/runtime-names.grit"])
    cpSync(`${CHECKOUT}/${name}`, project.file(name));
  for (const [name, text] of files) project.write(`src/${name}`, text);
  const biome = [process.execPath, "--bun", `${CHECKOUT}/node_modules/.bin/biome`];
  const { stdout } = await project.run([...biome, "lint", "--reporter=github", "--max-diagnostics=none", "src"]);
  const found = [...stdout.matchAll(new RegExp(`^::error title=[\\w/]*${rule},file=.*?src/([^,]+)`, "gm"))];
  expect(found.map(([, name]) => name).sort()).toEqual(
    files.flatMap(([name, , refused]) => (refused ? name : [])).sort(),
  );
}

test("every folder of src has a layer", () => {
  expect(readdirSync(`${CHECKOUT}/src`).sort()).toEqual(FOLDERS.toSorted());
});

test.each([
  ["a value", (path) => `import "${path}";`],
  ["a type", (path) => `export type { T } from "${path}";`],
  ["a lazy import", (path) => `await import("${path}");`],
])("imports point down: %s", (_name, line) =>
  expectRefused(
    "noRestrictedImports",
    FOLDERS.flatMap((from) =>
      FOLDERS.map((to): [string, string, boolean] => [
        `${from}/deep/${to}.ts`,
        line(`../../${to}/x.ts`),
        depthOf(to) < depthOf(from),
      ]),
    ),
  ),
);

test("an adapter is reached only through its public files", () => {
  const isInside = {
    "runtimes/runtimes.ts": false,
    "runtimes/claude/index.ts": true,
    "runtimes/common/lines.ts": true,
    "rows/choose.ts": false,
    "rows/tmux/index.ts": false,
    "rows/tmux/cli.ts": true,
    "rows/cmux/cli.ts": true,
  };
  const users = FOLDERS.filter((folder) => depthOf(folder) <= depthOf("rows"));
  return expectRefused(
    "noRestrictedImports",
    users.flatMap((from) =>
      Object.entries(isInside).map(([path, refused], index): [string, string, boolean] => [
        `${from}/${index}.ts`,
        `import "../${path}";`,
        refused,
      ]),
    ),
  );
});

test("types form no circle", () =>
  expectRefused("noImportCycles", [
    ["tasks/a.ts", 'import type { B } from "./b.ts";\nexport type A = B[];', true],
    ["tasks/b.ts", 'import type { A } from "./a.ts";\nexport type B = A[];', true],
    ["tasks/c.ts", 'import type { A } from "./a.ts";\nexport type C = A[];', false],
  ]));

test("only runtimes/ compares a runtime's name", () =>
  expectRefused("plugin", [
    ["tasks/a.ts", 'export const a = agent === "codex";', true],
    ["jobs/b.ts", 'export const b = job.runtime !== "shell";', true],
    ["jobs/c.ts", 'export const c = call.kind === "shell";', false],
    ["runtimes/d.ts", 'export const d = agent === "codex";', false],
  ]));

// The folders of runtimes/ fill one interface, and so share the names of its members.
test("no two files export the same name", () => {
  const files = [...new Bun.Glob("**/*.{ts,tsx}").scanSync(`${CHECKOUT}/src`)];
  const exported = files.flatMap((file) =>
    [...readFileSync(`${CHECKOUT}/src/${file}`, "utf8").matchAll(/^export (?:async )?(?!default)\w+\*? (\w+)/gm)].map(
      ([, name]) => ({ name, place: file.replace(/^runtimes\/(?!common\/)[^/]+\//, "runtimes/*/") }),
    ),
  );
  const places = [...Map.groupBy(exported, ({ name }) => name)].map(([name, all]) => ({
    name,
    places: [...new Set(all.map(({ place }) => place))],
  }));
  expect(places).toContainEqual({ name: "createTask", places: ["tasks/create/create.ts"] });
  expect(places.filter(({ places }) => places.length > 1)).toEqual([]);
});
