import { expect, test } from "bun:test";
import { renameSync, rmSync } from "node:fs";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab, type Place } from "../../support/lab.ts";
import { setUpTeam } from "../teams/fixtures.ts";

const REFUSED = { code: 3 };

/** Each gives the repo as it is afterwards. */
const MOVES: Record<string, (repo: Place) => Promise<Place>> = {
  async "git worktree move"(repo) {
    await repo.git("worktree", "move", ".worktrees/cart", repo.lab.file("elsewhere"));
    return repo;
  },
  async "mv of its folder"(repo) {
    renameSync(repo.file(".worktrees/cart"), repo.file(".worktrees/basket"));
    return repo;
  },
  async "mv of the repository"(repo) {
    renameSync(repo.path, repo.lab.file("moved"));
    return repo.lab.at("moved");
  },
  async "mv of the repository, with another in its place"(repo) {
    renameSync(repo.path, repo.lab.file("moved"));
    const other = await repo.lab.repo();
    await other.task("cart");
    expect(await other.json("show", "cart")).toMatchObject({ scope: null, brief: "" });
    return repo.lab.at("moved");
  },
};

test.each(Object.keys(MOVES))(
  "after %s a task keeps its id and rules through sync, a job, rm, restore and land",
  async (how) => {
    await using lab = new Lab();
    const first = await lab.repo();
    const made = await first.task("cart", "--allow", "src", "--verify", "test -f src/fixed", "-p", "The brief");
    await made.commit({ "src/a": "a" });
    made.write("src/loose", "loose");
    await (await first.task("old")).commit({ old: "old" });
    await first.json("rm", "old", "--force");
    const { id } = await first.json("show", "cart");

    const repo = await MOVES[how](first);
    const shown = await repo.json("show", "cart");
    expect(shown).toMatchObject({ id, missing: false, dirty: 1, scope: { allow: ["src"] }, brief: "The brief" });
    const task = repo.at(shown.path);
    await task.commit({ outside: "" });
    expect(await repo.wt("land", "cart")).toMatchObject({
      ...REFUSED,
      stdout: expect.stringContaining("outside its scope"),
    });
    await task.git("reset", "-q", "HEAD~");
    rmSync(task.file("outside"));
    await task.commit({});
    expect(await repo.wt("land", "cart")).toMatchObject({
      ...REFUSED,
      stdout: expect.stringContaining("check failed"),
    });

    await repo.commit({ news: "" });
    expect(await repo.json("sync", "cart")).toMatchObject({ updated: true });
    await shellAgent(repo, "lead", `touch src/fixed; ${say({ decision: "implemented" })}`);
    expect(await repo.json("agent", "implement", "lead", "Fix", "--task", "cart")).toMatchObject({
      task_id: id,
      state: "succeeded",
    });
    await repo.json("rm", "cart", "--force");
    expect(await repo.json("restore", "cart", "old")).toMatchObject([
      { id, path: task.path },
      { path: repo.file(".worktrees/old") },
    ]);
    expect(await repo.json("land", "cart")).toMatchObject([{ outcome: "landed" }]);
    expect(repo.read("src/loose")).toBe("loose");
  },
);

test("a moved repository keeps its agents and its queued jobs", async () => {
  await using lab = new Lab();
  const first = await lab.repo();
  await shellAgent(first, "lead", `touch made; ${say({ decision: "implemented" })}`);
  const job = await first.json("agent", "implement", "lead", "Make it", "--background");
  const repo = await MOVES["mv of the repository"](first);
  await repo.json("list");
  expect(await repo.json("job", "run", job.id)).toMatchObject({ state: "succeeded", repo: repo.path });
});

test("a reused name inherits nothing: no landing, check, review, owner, session or queued job", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await shellAgent(repo, "lead", `echo $WT_JOB_ID >>made; ${say({ decision: "implemented" })}`);
  await shellAgent(repo, "other", `echo other >>made; ${say({ decision: "implemented" })}`);
  await repo.task("fix");
  const landed = await repo.json("agent", "implement", "lead", "One", "--task", "fix");
  await repo.json("land", "fix");
  expect(await repo.json("land", "fix")).toMatchObject([{ outcome: "landed", removed: true }]);

  await repo.task("fix");
  expect(await repo.json("show", "fix")).toMatchObject({
    status: "idle",
    id: expect.not.stringMatching(landed.task_id),
  });
  await repo.json("agent", "implement", "other", "Two", "--task", "fix");
  const queued = await repo.json("agent", "implement", "other", "Three", "--task", "fix", "--background");
  await repo.json("rm", "fix", "--force");
  expect(await repo.wt("land", "fix")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("wt restore fix"),
  });

  const third = await repo.task("fix");
  expect((await repo.wt("job", "run", queued.id)).code).toBe(1);
  expect(third.read("made")).toBe("job-1\n");
  expect(await repo.json("restore", "fix", "--as", "second")).toMatchObject({ id: queued.task_id });
  expect(await repo.json("job", "show", queued.id)).toMatchObject({ task: "second" });
});

test("a worktree that git made again at a task's path is another task", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { id } = await repo.json("new", "cart", "--no-row", "--allow", "src");
  await repo.git("worktree", "remove", ".worktrees/cart");
  await repo.git("worktree", "add", "-q", "-b", "mine", ".worktrees/cart");
  expect(await repo.json("show", "cart")).toMatchObject({
    id: expect.not.stringMatching(id),
    scope: null,
    branch: "mine",
  });
  await repo.at(".worktrees/cart").git("switch", "-qc", "later");
  expect(await repo.json("show", "cart")).toMatchObject({ branch: "later" });
});

test.each(["a copy", "a lost database"])(
  "in %s the gate holds a task until its rules are stated again",
  async (how) => {
    await using lab = new Lab();
    const first = await lab.repo();
    await first.git("branch", "release");
    await (await first.task("cart", "-b", "release", "--allow", "src")).commit({ "src/a": "a" });
    const { id } = await first.json("show", "cart");
    if (how === "a copy") await lab.ok(["cp", "-a", "shop", "copy"]);
    else rmSync(lab.home.file(".local/state/coppice"), { recursive: true });
    const repo = how === "a copy" ? lab.at("copy") : first;

    const shown = await repo.json("show", "cart");
    expect(shown).toMatchObject({
      status: "blocked",
      path: repo.file(".worktrees/cart"),
      reason: expect.stringContaining("wt set cart --base release"),
    });
    expect(shown.id === id).toBe(how !== "a copy");
    for (const line of ["land cart", "land --all", "sync cart"])
      expect(await repo.wt(...line.split(" "))).toMatchObject(REFUSED);
    await repo.json("set", "cart", "--allow", "src");
    expect(await repo.json("land", "cart")).toMatchObject([{ outcome: "landed", base: "release", removed: true }]);
    if (how === "a copy")
      expect(await first.json("show", "cart")).toMatchObject({ id, status: "ready", missing: false });
  },
);

test("what stands in a task's place is left alone, and so is a branch that another worktree has", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("cart");
  await repo.git("worktree", "add", "-q", "--force", "../a-twin", "wt/cart");
  rmSync(repo.file(".worktrees/cart"), { recursive: true });
  const foreign = await lab.repo("shop/.worktrees/cart", { mine: "mine" });
  expect(await repo.json("rm", "cart", "--force")).toMatchObject({ branch_deleted: false });
  expect(await foreign.git("show", "HEAD:mine")).toBe("mine");
});

test("of two commands that make one branch, the loser leaves the winner's", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  await repo.git("push", "-q", "origin", "main:x");
  const results = await Promise.all(
    ["one", "two", "three"].map((name) => repo.wt("new", name, "--branch", "x", "--no-row", "--no-fetch")),
  );
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
  expect(await repo.json("list")).toMatchObject([{ branch: "x", merged: "yes" }]);
});

test("a restored task goes back onto its own parent, whatever has its branch's name now", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("parent")).commit({ a: "a" });
  await (await repo.task("child", "-b", "parent")).commit({ b: "b" });
  await repo.json("rm", "child", "--force");
  await repo.json("set", "parent", "--name", "renamed");
  await repo.task("parent");
  expect(await repo.json("restore", "child")).toMatchObject({ base: "wt/renamed", ahead: 1 });
});

test("a task that takes a removed member's name is not of the team", async () => {
  await using lab = new Lab();
  const { repo, api } = await setUpTeam(lab);
  const { name } = await api.json("current");
  await repo.json("rm", name, "--force");
  await repo.task(name);
  await repo.json("set", name, "--allow", "src");
  await repo.json("team", "close");
  expect(await repo.json("list")).toMatchObject([{ name }]);
});
