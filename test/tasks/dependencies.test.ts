import { expect, test } from "bun:test";
import { chmodSync, renameSync } from "node:fs";
import { keyOf } from "../../src/tasks/dependencies/key.ts";
import { filesToRewrite } from "../../src/tasks/dependencies/movable.ts";
import { isIntact, mirror, seal } from "../../src/tasks/dependencies/tree.ts";
import { reachOf } from "../../src/tasks/included.ts";
import { Lab } from "../support/lab.ts";

test("the key follows the tracked files that an install runs, and no others", async () => {
  await using lab = new Lab();
  const scripts = {
    postinstall: "npm run gen:all && tsc -p .",
    "gen:all": 'node "./gen.js" out.js',
    test: "node t.js",
  };
  const files = { "web/package.json": JSON.stringify({ scripts }), "web/gen.js": "", "web/t.js": "", "setup.sh": "" };
  const repo = await lab.repo("shop", files);
  const key = () =>
    keyOf(repo.path, { install: "sh ../setup.sh", lock: "web/package.json", inputs: [], hard_links: false });
  for (const [file, counts] of Object.entries({
    "web/gen.js": true,
    "setup.sh": true,
    "web/t.js": false,
    "web/out.js": false,
  })) {
    const before = await key();
    repo.write(file, "changed");
    expect([file, before !== (await key())]).toEqual([file, counts]);
  }
});

test("Yarn's map is tied to its folder when it leads out of the checkout", async () => {
  await using lab = new Lab();
  const judge = (location: string) => {
    lab.write("y/.pnp.cjs", `"packageLocation": "${location}/g-1.zip/node_modules/g/",\\\n`);
    return filesToRewrite(lab.file("y"), [".pnp.cjs"]);
  };
  expect([judge("./.yarn/cache"), judge("../../.yarn/berry/cache")]).toEqual([[], null]);
});

test("packages that were swapped or made unreadable are put right", async () => {
  await using lab = new Lab();
  for (const name of ["a", "b", "c"]) lab.write(`store/lib/${name}/index.js`, name);
  const [store, task] = [lab.file("store"), lab.at("task")];
  mirror(store, task.path, { paths: ["lib"], changedAt: 0, hardLinks: false });
  const sealed = seal(task.path, ["lib"]);
  // File times come from a coarse clock.
  await Bun.sleep(20);
  for (const [from, to] of ["ax", "ba", "xb"]) renameSync(task.file("lib", from), task.file("lib", to));
  chmodSync(task.file("lib/c"), 0);
  expect(isIntact(task.path, sealed)).toBe(false);
  mirror(store, task.path, sealed);
  expect(["a", "b", "c"].map((name) => task.read(`lib/${name}/index.js`))).toEqual(["a", "b", "c"]);
});

test.each([
  ["/.env\r\n# note\r\n\r\n!/x\r\nweb/.env.*\r\n/web/\r\n", [".env", "web"]],
  ["/.env\n.npmrc\n", []],
  ["/.env\nsecrets/\n", []],
  ["/.env\nsecrets/ \n", []],
  ["/.env*\n", []],
  ["**/a/b\n", []],
  ["../a\n", []],
])("included files are looked for only where %j can match", (patterns, tops) => {
  expect(reachOf(patterns)).toEqual(tops);
});
