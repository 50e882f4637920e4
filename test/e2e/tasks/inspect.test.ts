import { expect, test } from "bun:test";
import { rmSync, statSync, utimesSync } from "node:fs";
import { Lab } from "../../support/lab.ts";

test("diff and show give the task's own changes, untracked included, and write nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("work", "-p", "Clear \x1b[2J the screen");
  await task.commit({ "a.txt": "committed\n" }, "Add a");
  task.write("b.txt", "untracked\n");
  await repo.commit({ "other.txt": "not the task's\n" });
  utimesSync(task.file("README.md"), 1000, 1000);
  const index = repo.file(".git/worktrees/work/index");
  const before = [statSync(index).mtimeMs, await repo.git("count-objects")];

  const diff = await task.ok(["wt", "diff"]);
  expect(diff.match(/^\+\w.*/gm)).toEqual(["+committed", "+untracked"]);
  expect(await repo.json("show", "work")).toMatchObject({
    ahead: 1,
    behind: 1,
    commits: [{ subject: "Add a" }],
    dirty_files: [{ path: "b.txt", state: "??" }],
    diffstat: expect.stringContaining("2 files changed"),
  });
  const shown = await repo.ok(["wt", "show", "work", "--diff"]);
  expect([shown.includes("+untracked"), shown.includes("\x1b")]).toEqual([true, false]);
  expect(await repo.ok(["wt", "list"])).toMatch(/work .*main +1 +1 +no +1/);
  expect([statSync(index).mtimeMs, await repo.git("count-objects")]).toEqual(before);
});

test("sync rebases or merges, and refuses a dirty tree", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("work");
  await repo.commit({ "main.txt": "m" });
  task.write("a.txt", "a");
  expect(await task.wt("sync")).toMatchObject({ code: 3, stderr: expect.stringContaining("a.txt") });
  await task.commit({});
  expect(await task.json("sync")).toMatchObject({ updated: true, method: "rebase" });
  expect(await task.json("sync")).toMatchObject({ updated: false });
  await repo.commit({ "more.txt": "m" });
  await task.json("sync", "--merge");
  expect(await task.git("log", "--merges", "--format=%s")).toBe("Merge main into wt/work");
});

test("repos are found by name, and a name found twice is refused", async () => {
  await using lab = new Lab();
  const shop = await lab.repo("one/shop");
  await shop.git("remote", "add", "origin", "git@github.com:Acme/store.git");
  for (const name of ["one/blog", "two/blog", "one/.hidden"]) await lab.repo(name);
  lab.env.WT_REPOS_DIR = `${lab.file("one")}:${lab.file("two")}`;
  expect(await lab.ok(["wt", "repos"])).toBe(
    ["one/blog", "two/blog", "one/shop"].map((path) => `${path.slice(4)}\t${lab.file(path)}`).join("\n"),
  );
  expect(await lab.ok(["wt", "repos", "acme/store"])).toBe(shop.path);
  expect((await lab.wt("list", "-r", "blog")).stderr).toContain(`${lab.file("one/blog")} and ${lab.file("two/blog")}`);
  await lab.task("a", "--repo=shop");
  expect(await lab.json("list", "--all")).toMatchObject([{ name: "a", repo: shop.path }]);
});

test("with no name, --repo never means a task of another repository", async () => {
  await using lab = new Lab();
  const [shop, web] = [await lab.repo("shop"), await lab.repo("web")];
  const task = await shop.task("cart");
  const before = await task.commit({ a: "a" }).then(() => task.git("rev-parse", "HEAD"));
  await shop.commit({ b: "b" });
  expect(await task.wt("sync", "-r", web.path)).toMatchObject({ code: 2, stderr: expect.stringContaining("of web") });
  expect(await task.git("rev-parse", "HEAD")).toBe(before);
  expect((await task.json("path", "-r", shop.path)).path).toBe(task.path);

  const member = await shop.task("both", "--also", web.path);
  expect((await member.json("path", "-r", web.path)).path).toBe(web.file(".worktrees/both"));
});

test("a file may take the place of a folder that has included or set-up files", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitignore": "*.env\n", ".wt-include": "*.env\n", "config/a": "a" });
  repo.write("config/local.env", "secret");
  repo.write(".wt-setup", "#!/bin/sh\ntest ! -d config || echo b >> config/a\n", 0o755);
  await repo.json("trust");
  const [task, other] = [await repo.task("cart"), await repo.task("other")];
  rmSync(task.file("config"), { recursive: true });
  task.write("config", "a file");
  expect(await repo.json("show", "cart")).toMatchObject({ dirty: 2 });
  await task.commit({});
  expect((await repo.task("child", "-b", "cart")).read("config")).toBe("a file");

  rmSync(other.file("config/local.env"));
  const { code, stderr } = await repo.wt("set", "other", "--base", "cart");
  expect([stderr, code, other.read("config")]).toEqual([expect.stringContaining("no longer applies"), 0, "a file"]);
});
