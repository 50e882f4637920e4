import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { ageGit, filesOn, land, lines } from "./fixtures.ts";

const merged = async (repo) => (await repo.json("list")).map(({ merged, status }) => [merged, status]);

test.each(orJust(["squash", "merge", "rebase"], 0, 1))(
  "work that landed by %s and was reverted is not landed",
  async (method) => {
    await using lab = new Lab();
    if (method === "merge") ageGit(lab, "2.34.1");
    const repo = await lab.repo();
    const task = await repo.task("cart");
    await task.commit({ "cart.txt": "cart\n" });
    await repo.json("land", "cart", "--method", method);
    await repo.git("revert", "--no-edit", ...(method === "merge" ? ["-m", "1"] : []), "HEAD");
    expect(await land(repo, "cart")).toMatchObject({
      code: 1,
      reports: [{ reasons: [expect.stringMatching(/no longer holds/)] }],
    });

    await repo.json("restore", "cart");
    expect(await merged(repo)).toEqual([["no", "ready"]]);
    expect([await repo.json("prune"), (await repo.wt("rm", "cart")).code]).toEqual([[], 3]);
    await task.commit({ "fix.txt": "fix\n" });
    expect((await repo.wt("diff", "cart")).stdout.match(/^[+-]\w.*/gm)).toEqual(["+cart", "+fix"]);
    expect((await land(repo, "--all", "--method", method)).reports).toMatchObject([
      { outcome: "landed", removed: true },
    ]);
    expect(await filesOn(repo)).toEqual(["README.md", "cart.txt", "fix.txt"]);
    expect((await land(repo, "cart")).reports).toMatchObject([{ outcome: "landed" }]);
  },
);

test.each([
  [["--squash"], []],
  [["--ff-only"], []],
  [["--ff-only"], ["--merge"]],
])("after git merge %p and a revert, sync %p keeps the task's work", async (how, flags) => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "cart\n" });
  await repo.git("merge", ...how, "wt/cart");
  if (how[0] === "--squash") await repo.commit({}, "Squashed");
  await repo.git("revert", "--no-edit", "HEAD");
  await repo.json("sync", "cart", ...flags);
  expect(await repo.json("list")).toMatchObject([{ behind: 0, merged: "no", dirty: 0 }]);
  await repo.json("land", "cart");
  expect(repo.read("cart.txt")).toBe("cart\n");
});

test("a revert of one of its commits, or a reset of the base, undoes a landing too", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await task.commit({ a: "a" });
  await task.commit({ b: "b" });
  await repo.json("land", "cart", "--keep", "--method", "rebase");
  await repo.git("reset", "--hard", "HEAD~2");
  await repo.commit({ news: "" });
  await repo.json("land", "cart", "--keep", "--method", "rebase");
  await repo.git("revert", "--no-edit", "HEAD");
  await repo.json("land", "cart");
  expect(await filesOn(repo)).toEqual(["README.md", "a", "b", "news"]);
});

test("a second revert counts as the first did, and a revert of the revert does not", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("cart")).commit({ "cart.txt": "cart\n" });
  for (const method of ["rebase", "merge", "squash"]) {
    await repo.json("land", "cart", "--keep", "--method", method);
    expect([repo.exists("cart.txt"), (await merged(repo))[0][1]]).toEqual([true, "landed"]);
    await repo.git("revert", "--no-edit", ...(method === "merge" ? ["-m", "1"] : []), "HEAD");
    expect(await merged(repo)).toEqual([["no", "ready"]]);
  }
  await repo.git("revert", "--no-edit", "HEAD");
  await repo.commit({ "cart.txt": "better\n" });
  expect(await repo.json("prune")).toMatchObject([{ removed: true }]);
});

test.each([false, true])("a squash made by hand stays merged when the base goes on (old git: %p)", async (isOld) => {
  await using lab = new Lab();
  if (isOld) ageGit(lab, "2.34.1");
  const repo = await lab.repo("shop", { "cart.txt": lines() });
  await (await repo.task("cart")).commit({ "cart.txt": lines({ 1: "cart" }), "new.txt": lines({ 2: "new" }) });
  await repo.commit({ "cart.txt": lines({ 20: "main" }) });
  expect(await merged(repo)).toEqual([["no", "ready"]]);
  await repo.git("merge", "--squash", "wt/cart");
  await repo.commit({});
  await repo.git("mv", "new.txt", "moved.txt");
  await repo.commit({ "cart.txt": lines({ 1: "better", 20: "main" }) });
  expect(await merged(repo)).toEqual([["squash", "landed"]]);
  expect(await repo.json("prune")).toMatchObject([{ removed: true }]);
});

test("what was changed in a merge commit survives a rebase, by land and by sync", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const tasks = [await repo.task("a"), await repo.task("b"), await repo.task("plain")];
  await repo.commit({ one: "1" });
  for (const [index, task] of tasks.entries()) {
    await task.commit({ [`own${index}`]: `${index}` });
    await task.git("merge", "--no-commit", "main");
    await task.commit(index < 2 ? { [`adapted${index}`]: `adapted ${index}` } : {});
  }
  await repo.commit({ two: "2" });
  expect(await repo.json("sync", "plain")).toMatchObject({ method: "rebase" });
  expect(await repo.json("sync", "b")).toMatchObject({ method: "merge" });
  await repo.json("land", "a", "b", "--method", "rebase");
  expect(await filesOn(repo)).toEqual(["README.md", "adapted0", "adapted1", "one", "own0", "own1", "two"]);
  expect(await repo.git("log", "--merges")).toBe("");
});

test("a commit that only the task has, in a submodule or a nested repository, holds it back until it is pushed", async () => {
  await using lab = new Lab();
  await lab.git("config", "--global", "protocol.file.allow", "always");
  const [repo, library] = [await lab.repo(), await lab.repo("library")];
  await repo.git("submodule", "add", library.path, "lib");
  await repo.commit({});
  const [task, nested] = [await repo.task("bump"), await repo.task("nested")];
  await task.git("submodule", "update", "--init");
  await task.at("lib").commit({ new: "" });
  await task.commit({});
  await nested.git("init", "-q", "inner");
  await nested.at("inner").commit({ file: "" });
  await nested.commit({});
  expect((await land(repo, "bump", "nested")).reports.map(({ reasons }) => reasons)).toEqual([
    ["nobody else has the commit that it names in lib"],
    ["nobody else has the commit that it names in inner"],
  ]);
  await repo.git("merge", "wt/nested");
  expect(await repo.json("prune")).toMatchObject([{ name: "nested", removed: false }]);
  expect(await repo.wt("rm", "nested")).toMatchObject({ code: 3, stderr: expect.stringContaining("nobody else has") });
  expect((await repo.wt("unland", "nested")).stderr).toContain("no landing on record");

  await task.at("lib").git("push", "origin", "HEAD:refs/heads/bump");
  expect((await land(repo, "bump", "--verify", 'test -z "$(ls -A lib)"')).reports).toMatchObject([
    { outcome: "landed", removed: true },
  ]);
  await repo.git("submodule", "update", "lib");
  expect(repo.exists("lib/new")).toBe(true);
});

test("a submodule that both sides advance along one line lands at the later commit, as forecast", async () => {
  await using lab = new Lab();
  await lab.git("config", "--global", "protocol.file.allow", "always");
  const [repo, library] = [await lab.repo(), await lab.repo("library")];
  const first = await library.git("rev-parse", "HEAD");
  const [second, third, fourth] = [await library.commit({}), await library.commit({}), await library.commit({})];
  await repo.git("submodule", "add", library.path, "lib");
  const pin = async (place, commit) => {
    await place.git("update-index", "--cacheinfo", `160000,${commit},lib`);
    await place.git("commit", "-qm", "Pin the library");
  };
  await pin(repo, first);
  const [ahead, behind] = [await repo.task("ahead"), await repo.task("behind")];
  await behind.commit({ own: "" });
  await Promise.all([pin(repo, second), pin(ahead, third), pin(behind, second)]);
  await repo.git("submodule", "update");
  expect(await repo.json("conflicts")).toMatchObject({ pairs: [], base: [] });

  // A check that sets up submodules must not be given the main checkout's own.
  const verify = ["--verify", "git submodule update --init"];
  const landed = [{ outcome: "landed", removed: true }];
  expect((await land(repo, "ahead", "--method", "rebase", ...verify)).reports).toMatchObject(landed);
  expect((await land(repo, "behind")).reports).toMatchObject(landed);
  expect(await repo.git("rev-parse", "main:lib")).toBe(third);
  expect(await repo.at("lib").git("rev-parse", "--show-toplevel")).toBe(repo.file("lib"));

  // The main checkout's submodule is now behind its pin, which is no work of the user's.
  await pin(await repo.task("later"), fourth);
  expect((await land(repo, "later")).reports).toMatchObject(landed);
  expect([await repo.git("rev-parse", "main:lib"), await repo.at("lib").git("rev-parse", "HEAD")]).toEqual([
    fourth,
    second,
  ]);
});
