import { expect, test } from "bun:test";

import { say, shellAgent } from "../../support/jobs.ts";
import { Lab } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";
import { commit, withAgents } from "../autopilot/fixtures.ts";
import { filesOn, land, lines, wrapGit } from "./fixtures.ts";

/** `ui` and `docs` lie on `api`, and `theme` on `ui`. Each adds a file of its name. */
async function tree(lab: Lab, files?: Record<string, string>) {
  const repo = await lab.repo("shop", files);
  const add = async (name: string, base: string) => {
    const task = await repo.task(name, "--base", base, "-a", "none");
    await task.commit({ [name]: `${name}\n` }, `Add ${name}`);
    return task;
  };
  const api = await add("api", "main");
  const ui = await add("ui", "api");
  return { repo, api, ui, docs: await add("docs", "api"), theme: await add("theme", "ui") };
}

async function sync(repo, ...args: string[]) {
  const { code, stdout } = await repo.wt("sync", ...args, "--json");
  return { code, ...Object.fromEntries(JSON.parse(stdout).map(({ name, outcome }) => [name, outcome])) };
}

test("a conflict stops its own branch of the tree, and a working agent only its own task", async () => {
  await using lab = new Lab();
  const { repo, api, ui, docs } = await tree(lab);
  expect((await repo.wt("list")).stdout).toMatch(/^api .*\n├─ docs .*\n└─ ui .*\n {3}└─ theme /m);
  await api.commit({ ui: "taken\n" });
  await repo.commit({ news: "news\n" });
  ui.write("TASKS_NOTES.md", "mine");
  const agent = liveAgent(docs);
  await agent.report("UserPromptSubmit");
  const tips = () => repo.git("rev-parse", "wt/ui", "wt/theme", "wt/docs");
  const before = await tips();

  expect(await sync(repo, "--all")).toEqual({ code: 3, api: "synced", docs: "skipped", ui: "conflict", theme: "held" });
  expect([
    await tips(),
    await ui.git("status", "--short", "--branch"),
    ui.read("ui"),
    ui.read("TASKS_NOTES.md"),
  ]).toEqual([before, expect.stringMatching(/^## wt\/ui(\n\?\? TASKS_NOTES.md)?$/), "ui\n", "mine"]);
  await agent.die();
  expect(await repo.wt("sync", "theme", "--stack", "--fix")).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/Rebased docs onto wt\/api\n.*conflicts with wt\/api in ui.*no other agent/),
  });

  expect((await repo.wt("sync", "ui")).code).toBe(1);
  expect(await sync(repo, "--all")).toMatchObject({ ui: "skipped", theme: "held" });
  ui.write("ui", "both\n");
  await ui.git("add", "ui");
  await ui.git("-c", "core.editor=true", "rebase", "--continue");
  expect(await sync(repo, "--all")).toEqual({ code: 0, api: "level", docs: "level", ui: "level", theme: "synced" });
  expect(await repo.git("log", "--format=%s", "wt/api..wt/theme")).toBe("Add theme\nAdd ui");
});

test("a restack or a move that is killed around a rebase is finished by the same command", async () => {
  await using lab = new Lab();
  const { repo, api } = await tree(lab);
  wrapGit(
    lab,
    `case "$KILL $*" in before*" rebase "*) kill -9 $PPID; exit 1;; after*" rebase "*) "$GIT" "$@"; kill -9 $PPID; exit 1;; esac`,
  );
  const killed = async (KILL: string, ...args: string[]) => (await repo.run(["wt", ...args], { env: { KILL } })).code;
  for (const when of ["after", "before"]) {
    api.write("api", when);
    await api.git("commit", "-qa", "--amend", "--no-edit");
    expect(await killed(when, "sync", "--all")).toBe(137);
  }
  expect(await sync(repo, "--all")).toEqual({ code: 0, api: "level", docs: "synced", ui: "synced", theme: "synced" });
  const history = (name: string) => repo.git("log", "--format=%s", `main..wt/${name}`);
  expect([await history("theme"), await history("docs"), await repo.git("show", "wt/theme:api")]).toEqual([
    "Add theme\nAdd ui\nAdd api",
    "Add docs\nAdd api",
    "before",
  ]);

  expect(await killed("before", "set", "ui", "--base", "main")).toBe(137);
  await repo.json("set", "ui", "--base", "main");
  expect(await history("ui")).toBe("Add ui");
});

test("the autopilot says that it will merge a task into its parent, and does", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("api")).commit({ api: "" });
  await (await repo.task("ui", "--base", "api", "-a", "none", "--verify", "true")).commit({ ui: "" });
  lab.defer(() => repo.wt("daemon", "stop"));
  expect((await repo.wt("set", "ui", "--autopilot", "land")).stderr).toContain("will merge ui into api");
  await repo.json("wait", "ui", "--until", "landed");
  expect([await filesOn(repo, "wt/api"), await filesOn(repo)]).toEqual([["README.md", "api", "ui"], ["README.md"]]);
});

test("--fix has the real agent resolve a conflict, and goes on to the task on top", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { brief } = await withAgents(lab, repo);
  const api = await repo.task("api");
  await api.commit({ rate: "1\n" });
  await repo.json("new", "ui", "-b", "api", "-a", "claude", "-p", brief("ui", [commit("rate", "2"), "echo 3 >rate"]));
  await repo.json("wait", "ui");
  await (await repo.task("theme", "-b", "ui")).commit({ theme: "theme\n" });
  api.write("rate", "one\n");
  await api.git("commit", "-qa", "--amend", "--no-edit");

  expect(await sync(repo, "--all", "--fix")).toEqual({ code: 0, api: "level", ui: "synced", theme: "synced" });
  expect(await sync(repo, "--all")).toEqual({ code: 0, api: "level", ui: "level", theme: "level" });
  expect((await land(repo, "theme", "--stack", "--close")).code).toBe(0);
  expect([repo.read("rate"), await repo.git("rev-list", "--count", "main")]).toEqual(["3\n", "4"]);
});

test("a stack lands from the bottom, each task as its own commit, and the same command finishes it", async () => {
  await using lab = new Lab();
  const { repo, ui } = await tree(lab);
  const outcomes = async (...args: string[]) =>
    (await land(repo, ...args)).reports.map(({ name, outcome, base }) => `${name} ${outcome} ${base}`);
  await ui.commit({ broken: "broken\n" });
  await repo.json("set", "theme", "--verify", "test -e api -a -e ui");
  const stack = ["api ready main", "ui ready main", "theme ready main"];
  expect(await outcomes("theme", "--stack", "--dry-run")).toEqual(stack);
  expect(await repo.json("show", "ui")).toMatchObject({ parent: "api", base: "wt/api" });

  expect(await outcomes("ui", "--stack", "--verify", "! test -e broken")).toEqual([
    "api landed main",
    "ui blocked main",
    "theme pending wt/ui",
  ]);
  await ui.git("reset", "--hard", "HEAD~");
  expect(await outcomes("api", "--stack")).toEqual(["docs landed main", "ui landed main", "theme landed main"]);
  expect(await repo.git("log", "--format=%s", "--name-only", "-4")).toBe(
    ["theme", "ui", "docs", "api"].map((name) => `Add ${name}\n\n${name}`).join("\n"),
  );

  await repo.json("unland", "docs");
  expect(await sync(repo, "--all")).toEqual({ code: 0, docs: "synced" });
  expect(await outcomes("--all")).toEqual(["docs pending main"]);
});

test("set --base moves only a task's own commits, and after a conflict sync finishes the move", async () => {
  await using lab = new Lab();
  const { repo, ui, docs } = await tree(lab);
  expect(await repo.wt("set", "api", "--base", "theme")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("lies on"),
  });
  await repo.commit({ ".gitignore": "", key: "public\n" });
  await repo.git("config", "core.excludesFile", lab.write("ignored", "key\n"));
  ui.write("key", "secret\n");
  expect((await repo.wt("set", "ui", "--base", "main")).code).toBe(3);
  expect([await repo.json("show", "ui"), ui.read("key")]).toMatchObject([{ parent: "api", ahead: 1 }, "secret\n"]);

  expect(await repo.wt("set", "ui", "--base", "docs")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("wt sync ui --stack"),
  });
  expect(await filesOn(repo, "wt/ui")).toEqual(["README.md", "api", "docs", "ui"]);

  await repo.commit({ docs: "other\n" });
  expect(await repo.wt("set", "docs", "--base", "main")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("conflicts"),
  });
  await docs.git("rebase", "--abort");
  await repo.git("revert", "--no-edit", "HEAD");
  expect(await repo.json("sync", "docs")).toMatchObject({ base: "main", updated: true });
  expect(await repo.git("log", "--format=%s", "main..wt/docs")).toBe("Add docs");
  expect((await repo.wt("rm", "docs", "--discard-commits")).stderr).toContain("main is now the base of ui.");
});

test("the forecast pairs stacked tasks with all that are bound for their branch, for their own changes alone", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { shared: lines() });
  const task = async (name: string, base: string, edits: Record<number, string>) =>
    (await repo.task(name, "--base", base)).commit({ shared: lines(edits) });
  await task("low", "main", { 1: "low" });
  await task("high", "low", { 1: "low", 10: "high" });
  await task("highest", "high", { 1: "low", 10: "high", 20: "highest" });
  await task("one", "main", { 1: "one" });
  await task("ten", "main", { 10: "ten" });
  repo.at(".worktrees/low").write("shared", lines({ 1: "low", 20: "low" }));
  const { pairs, base, order } = await repo.json("conflicts");
  const found = pairs.map(({ a, b }) => `${a} ${b}`);
  expect(order.filter((name) => /low|high/.test(name))).toEqual(["low", "high", "highest"]);
  expect([found, base]).toEqual([["high ten", "low one"], [{ task: "highest", paths: ["shared"] }]]);
});

test("--fix gives a job's author the conflict, and takes up a merge that was left open", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const api = await repo.task("api");
  await api.commit({ rate: "1\n" });
  await repo.task("ui", "-b", "api");
  await shellAgent(repo, "lead", `sh '${lab.write("turn", "echo 2 >rate")}' && ${say()}`);
  await repo.json("agent", "implement", "lead", "Work", "--task", "ui");
  await api.commit({ rate: "one\n" });

  lab.write("turn", "false");
  expect(await sync(repo, "ui", "--fix")).toEqual({ code: 3, ui: "conflict" });
  lab.write("turn", "echo 3 >rate");
  expect(await sync(repo, "ui", "--fix")).toEqual({ code: 0, ui: "synced" });
  expect([await repo.git("show", "wt/ui:rate"), await repo.git("rev-list", "wt/ui..wt/api")]).toEqual(["3", ""]);
});
