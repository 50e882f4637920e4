import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { Lab } from "../../support/lab.ts";

const NEW = ["-a", "none", "--no-row"];

/** A remote with main, topic and develop, its default, and a clone of it made with these flags. */
async function cloned(lab, ...flags) {
  const seed = await lab.repo("seed", { "a.txt": "one\n" });
  await seed.git("config", "uploadpack.allowFilter", "true");
  await seed.git("branch", "topic");
  await seed.git("switch", "-qc", "develop");
  await seed.commit({ "develop.txt": "" });
  await lab.git("clone", "-q", ...flags, `file://${seed.path}`, "shop");
  return { seed, repo: lab.at("shop") };
}

test.each(["upstream", "team/eu"])("a remote called %s gives the base, branches and pull requests", async (remote) => {
  await using lab = new Lab();
  const { seed, repo } = await cloned(lab, "-o", remote);
  await repo.git("switch", "-qc", "mine");
  await repo.commit({ "mine.txt": "" });
  const tip = await seed.commit({ "new.txt": "" });
  await seed.git("branch", "late", "main");
  await seed.git("branch", "release", "main");
  await seed.git(
    "update-ref",
    "refs/pull/7/head",
    await seed.git("commit-tree", "-p", tip, "-m", "Seven", "HEAD^{tree}"),
  );

  expect((await repo.wt("new", "a", ...NEW)).stderr).not.toMatch(/Guessed|Could not/);
  expect(await repo.git("rev-parse", "wt/a")).toBe(tip);
  expect(await repo.json("new", "--branch", `${remote}/late`, ...NEW)).toMatchObject({ name: "late", branch: "late" });
  expect(await repo.git("rev-parse", "--abbrev-ref", "late@{upstream}")).toBe(`${remote}/late`);
  await repo.json("new", "b", "--base", "release", ...NEW);
  expect(await repo.git("rev-parse", "wt/b")).toBe(await seed.git("rev-parse", "main"));
  await repo.json("new", "--pr", "7", ...NEW);
  expect(await repo.git("log", "-1", "--format=%s", "wt/pr-7")).toBe("Seven");
});

test("in a fork, a pull request and a branch are found on the other remote", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const project = lab.at("shop-seed");
  await repo.git("remote", "add", "upstream", project.path);
  await project.git("switch", "-qc", "fix");
  await project.git("update-ref", "refs/pull/7/head", await project.commit({ "fix.txt": "" }));
  await project.git("branch", "other", "main");
  expect(await repo.json("new", "--pr", "7", ...NEW)).toMatchObject({ branch: "fix" });
  await repo.json("new", "--branch", "other", ...NEW);
  expect(await repo.git("config", "branch.other.remote")).toBe("upstream");
});

test("the default branch is learnt and followed, a guess is announced, and a person's choice stays", async () => {
  await using lab = new Lab();
  const { seed, repo } = await cloned(lab);
  const start = async (name, ...flags) => {
    const { stderr } = await repo.wt("new", name, ...NEW, ...flags);
    return [await repo.git("log", "-1", "--format=%H", `wt/${name}`), stderr];
  };
  const [main, develop] = (await seed.git("rev-parse", "main", "develop")).split("\n");
  await repo.git("remote", "set-head", "origin", "--delete");
  expect(await start("a", "--no-fetch")).toEqual([main, expect.stringContaining("Guessed that main")]);
  expect(await start("b")).toEqual([develop, expect.stringContaining("is develop, not main")]);

  await seed.git("branch", "-m", "develop", "next");
  const next = await seed.commit({ "next.txt": "" });
  expect(await start("c")).toEqual([next, expect.stringContaining("is next, not develop")]);
  await repo.git("remote", "set-head", "origin", "main");
  expect(await start("d")).toEqual([main, expect.stringContaining("is next, but main is set here")]);
});

test.each(["--depth=1", "--bare", "--mirror"])(
  "a clone made with %s fetches, and knows what is pushed",
  async (flag) => {
    await using lab = new Lab();
    const { seed, repo } = await cloned(lab, flag);
    await lab.git("config", "--global", "safe.bareRepository", "explicit");
    await seed.git("branch", "late");
    const late = repo.at((await repo.json("new", "--branch", "late", ...NEW)).path);
    expect(await late.git("config", "branch.late.merge")).toBe("refs/heads/late");
    await repo.json("new", "--branch", "topic", ...NEW);
    expect(await repo.json("show", "topic")).toMatchObject({ ahead: 0, behind: 1 });

    const task = await repo.task("a");
    await task.commit({ "b.txt": "" });
    await seed.commit({ "c.txt": "" });
    const before = await task.git("rev-parse", "develop");
    expect(await repo.json("sync", "a")).toMatchObject({ updated: true });
    expect([task.exists("c.txt"), await task.git("rev-parse", "develop")]).toEqual([true, before]);
    expect((await repo.wt("rm", "a")).code).toBe(3);
    await task.git("push", "-q", seed.path, "HEAD");
    expect(await repo.json("set", "a", "--name", "b")).toMatchObject({ branch: "wt/a" });
    await repo.json("rm", "b");
    await repo.json("restore", "b");
  },
);

test.each(["blob:none", "tree:0"])("list and show fetch nothing in a clone filtered by %s", async (filter) => {
  await using lab = new Lab();
  const { seed, repo } = await cloned(lab, `--filter=${filter}`);
  await (await repo.task("a")).commit({ "a.txt": "mine\n" });
  await seed.commit({ "a.txt": "theirs\n" });
  await repo.git("fetch", "-q");
  const objects = await repo.git("count-objects", "-v");
  expect(await repo.json("list")).toMatchObject([{ ahead: 1, behind: 1, merged: "no" }]);
  expect(await repo.json("show", "a")).toMatchObject({ conflicts: { overlaps_only: true } });
  expect(await repo.git("count-objects", "-v")).toBe(objects);

  renameSync(seed.path, lab.file("away"));
  expect((await repo.wt("rm", "a")).code).toBe(3);
  renameSync(lab.file("away"), seed.path);
  expect((await repo.wt("sync", "a")).stderr).toContain("conflicts with origin/develop in a.txt");
});

test("a bare clone's stale copy of a branch is no place to start", async () => {
  await using lab = new Lab();
  const { seed, repo } = await cloned(lab, "--bare");
  await seed.git("switch", "-q", "topic");
  await seed.commit({ "first.txt": "" });
  expect(repo.at((await repo.json("new", "a", "--base", "topic", ...NEW)).path).exists("first.txt")).toBe(true);
  const tip = await seed.commit({ "second.txt": "" });
  const adopted = repo.at((await repo.json("new", "--branch", "topic", ...NEW)).path);
  expect(await adopted.git("rev-parse", "HEAD")).toBe(tip);
});

test("a base that only another remote has, or that its remote has renamed, is named with a remedy", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const project = lab.at("shop-seed");
  await repo.git("remote", "add", "upstream", project.path);
  await project.git("branch", "rel;1");
  await repo.at((await repo.json("new", "a", "--base", "rel;1", ...NEW)).path).commit({ "b.txt": "" });
  expect(await repo.json("list")).toMatchObject([{ status: "blocked" }]);
  const [, remedy] = /Make it with: (.*)/.exec(JSON.stringify(await repo.wt("land", "a")).replaceAll("\\n", "\n"));
  await repo.ok(["sh", "-c", remedy]);
  await repo.json("land", "a");

  await repo.task("b");
  await lab.at("shop-origin.git").git("branch", "-m", "main", "trunk");
  expect((await repo.wt("sync", "b")).stderr).toMatch(/no branch main any more.*--base origin\/trunk/);
});

test("offline, a partial clone starts a task from the files that it has", async () => {
  await using lab = new Lab();
  const { seed, repo } = await cloned(lab, "--filter=blob:none");
  await seed.commit({ "a.txt": "newer\n" });
  await repo.git("fetch", "-q");
  renameSync(seed.path, lab.file("away"));
  expect(await repo.wt("new", "a", ...NEW)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("starts at develop"),
  });
  expect((await repo.task("b")).read("a.txt")).toBe("one\n");
});

test("a base and a worktree may have long names in another script", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const base = "исправление-ошибки-авторизации-пользователей-в-приложении";
  await repo.git("branch", base);
  await repo.git("push", "-q", "-u", "origin", base);
  await (await repo.task("cart", "-b", base)).commit({ a: "a" });
  expect(await repo.json("land", "cart")).toMatchObject([{ outcome: "landed", base }]);

  await repo.git("worktree", "add", "-q", "-b", "by-hand", lab.file(base));
  expect(await repo.json("list")).toMatchObject([{ name: base }]);
  expect(await repo.json("rm", base)).toMatchObject({ name: base });
});

test("commands that share one fetch are each told that it failed", async () => {
  await using lab = new Lab();
  const { repo } = await cloned(lab);
  await repo.git("config", "remote.origin.uploadpack", "sleep 1.5; false");
  const results = await Promise.all(["a", "b", "c"].map((name) => repo.wt("new", name, ...NEW)));
  for (const { stderr } of results) expect(stderr).toContain("Could not fetch origin/develop");
});
