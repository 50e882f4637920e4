import { expect, test } from "bun:test";

import { isGitAtLeast } from "../../../src/git/git.ts";
import { Lab } from "../../support/lab.ts";
import { ageGit, lines, wrapGit } from "./fixtures.ts";

/** The older gits that this one can act as. From 2.50 its `merge-recursive` is another program than theirs. */
const AGES = [...((await isGitAtLeast("2.38")) ? ["2.38.0"] : []), ...((await isGitAtLeast("2.50")) ? [] : ["2.34.1"])];

test("the forecast sees committed, uncommitted and untracked work, and writes nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "cart.txt": lines(), "tax.txt": lines() });
  const [a, b, c, d, stale] = await Promise.all(["a", "b", "c", "d", "stale", "idle"].map((name) => repo.task(name)));
  await a.commit({ "cart.txt": lines({ 1: "a" }) });
  b.write("cart.txt", lines({ 1: "b" }));
  c.write("cart.txt", lines({ 25: "c" }));
  for (const task of [c, d]) task.write('new dir/naïve "x".txt', task.path);
  for (const task of [a, b]) task.write("TASKS_NOTES.md", task.path);
  stale.write("tax.txt", lines({ 1: "stale" }));
  await repo.commit({ "tax.txt": lines({ 1: "main" }) });
  // It starts after main's change, which must not be blamed on it.
  (await repo.task("late")).write("tax.txt", lines({ 1: "main", 25: "late" }));

  const everything = () => repo.ok(["sh", "-c", "find . -name objects -prune -o -type f -exec cksum {} + | sort"]);
  const before = await everything();
  const forecast = {
    pairs: [
      { a: "a", b: "b", paths: ["cart.txt"] },
      { a: "c", b: "d", paths: ['new dir/naïve "x".txt'] },
    ],
    base: [{ task: "stale", paths: ["tax.txt"] }],
    order: ["late", "a", "c", "b", "d", "stale"],
  };
  expect(await repo.json("conflicts")).toEqual(forecast);
  expect(await everything()).toBe(before);
  expect((await repo.run(["git", "cat-file", "-e", await b.git("hash-object", "cart.txt")])).code).toBe(1);
  expect((await repo.wt("conflicts")).stdout).toMatch(/^stale +its base +tax.txt\na +b +cart.txt$/m);

  for (const version of AGES) {
    ageGit(lab, version);
    expect(await repo.json("conflicts")).toEqual(forecast);
    expect(await everything()).toBe(before);
  }
});

test("conflicts between different paths are found: renames, and a file in a folder's way", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "old/a.txt": lines({ 0: "a" }), "price.txt": lines(), "gone.txt": "x\n" });
  const names = ["adds", "moves", "file", "folder", "before", "deletes", "edits"];
  const [adds, moves, file, folder, before, deletes, edits] = await Promise.all(names.map((name) => repo.task(name)));
  adds.write("old/b.txt", "b\n");
  await moves.git("mv", "old", "new");
  file.write("docs", "a file\n");
  folder.write("docs/index.md", "a folder\n");
  await deletes.git("rm", "gone.txt");
  edits.write("gone.txt", "y\n");
  before.write("price.txt", lines({ 3: "before" }));
  await repo.git("mv", "price.txt", "cost.txt");
  await repo.commit({});
  (await repo.task("after")).write("cost.txt", lines({ 3: "after" }));

  const pairs = [
    { a: "adds", b: "moves", paths: ["new/b.txt"] },
    { a: "after", b: "before", paths: ["cost.txt"] },
    { a: "deletes", b: "edits", paths: ["gone.txt"] },
    { a: "file", b: "folder", paths: ["docs"] },
  ];
  expect(await repo.json("conflicts")).toMatchObject({ pairs, base: [] });
  for (const version of AGES) {
    ageGit(lab, version);
    expect(await repo.json("conflicts")).toMatchObject({ pairs, base: [] });
  }
});

test("tasks in different files, or with different bases, cost no trial merge", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("branch", "release");
  (await repo.task("a")).write("src/a.txt", "a");
  (await repo.task("b")).write("src/b.txt", "b");
  (await repo.task("fix", "--base", "release")).write("src/a.txt", "fix");
  wrapGit(lab, 'case "$*" in *merge-tree*|*write-tree*) exit 128;; esac');
  expect(await repo.json("conflicts")).toEqual({ pairs: [], base: [], order: ["a", "b", "fix"] });
});
