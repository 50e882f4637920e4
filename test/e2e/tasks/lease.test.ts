import { expect, test } from "bun:test";
import { rmSync } from "node:fs";

import { say, settledJobs, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";

const implemented = say({ decision: "implemented" });
const untilFile = (path) => `while [ ! -e '${path}' ]; do sleep 0.05; done`;

test("a turn keeps sync, landing and renaming out, but not the agent's own commands, nor once it has died", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await task.commit({ a: "a" });
  await repo.commit({ b: "b" });
  const agent = liveAgent(task);
  for (const [event, status] of [
    ["UserPromptSubmit", "working"],
    ["PermissionRequest", "waiting"],
  ]) {
    await agent.report(event);
    expect(await repo.json("list")).toMatchObject([{ status, behind: 1 }]);
    for (const line of ["sync cart", "land cart", "land --all", "rm cart --force", "set cart --name basket"])
      expect({ line, ...(await repo.wt(...line.split(" "))) }).toMatchObject({ line, code: 3 });
  }
  expect(await agent.wt("sync")).toMatchObject({ code: 0 });
  await agent.report("StopFailure", { error: "billing_error" });
  expect(await repo.json("show", "cart")).toMatchObject({
    status: "blocked",
    reason: expect.stringContaining("billing"),
  });
  await agent.report("UserPromptSubmit");
  await agent.die();
  expect(await repo.json("land", "cart")).toMatchObject([{ outcome: "landed", removed: true }]);
});

test("a job waits for a turn, and then for the idle agent's files", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  const agent = liveAgent(task);
  await agent.report("UserPromptSubmit");
  task.write("half", "half");
  await shellAgent(repo, "lead", `touch job; ${implemented}`);
  await shellAgent(repo, "audit", say());
  await repo.json("agent", "implement", "lead", "Work", "--task", "cart", "--background");
  await startDaemon(repo, "--workers", "2");
  // The daemon has passed over the older job by the time that it has run this one.
  const passOver = async () =>
    repo.json("job", "watch", (await repo.json("agent", "ask", "audit", "Why?", "--task", "cart", "--background")).id);
  await passOver();
  await agent.report("Stop");
  await passOver();
  expect(await repo.json("show", "cart")).toMatchObject({
    ahead: 0,
    reason: expect.stringMatching(/job-1 .* queued: claude is open there, with uncommitted/),
  });
  rmSync(task.file("half"));
  expect((await settledJobs(repo))[0]).toMatchObject({ state: "succeeded" });
  expect(await task.git("show", "--format=", "--name-only")).toBe("job");
});

test("a running job keeps commands out, and commits nothing if an agent took a turn beside it", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await shellAgent(repo, "lead", `touch job; ${untilFile(lab.file("go"))}; ${implemented}`);
  const running = repo.wt("agent", "implement", "lead", "Work", "--task", "cart");
  await until("the job", () => task.exists("job"));
  expect(await repo.json("list")).toMatchObject([
    { status: "working", reason: "job-1 (implement by lead) is running" },
  ]);
  expect(await repo.wt("sync", "cart")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("wt job cancel job-1"),
  });
  const agent = liveAgent(task);
  await agent.report("UserPromptSubmit");
  task.write("half", "half");
  lab.write("go", "");
  expect(await running).toMatchObject({ code: 3 });
  expect(await repo.json("show", "cart")).toMatchObject({ ahead: 0, dirty: 2 });
});

test("a task is reviewing while the gate checks it, and cannot be removed meanwhile", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("cart", "--verify", `touch '${lab.file("up")}'; ${untilFile(lab.file("go"))}`)).commit({
    a: "a",
  });
  const landing = repo.json("land", "cart", "--keep");
  await until("the check", () => lab.exists("up"));
  expect(await repo.json("list")).toMatchObject([{ status: "reviewing" }]);
  expect(await repo.wt("rm", "cart", "--force")).toMatchObject({ code: 3 });
  lab.write("go", "");
  await landing;
  expect(await repo.json("list")).toMatchObject([{ status: "landed" }]);
});

test("each cause reads as what it is, and the table puts whoever needs a person first", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a-ready")).commit({ a: "a" });
  await (await repo.task("check", "--verify", "test ! -e b")).commit({ b: "b" });
  await (await repo.task("conflict")).commit({ "README.md": "mine" });
  await (await repo.task("review")).commit({ c: "c" });
  await (await repo.task("by-hand")).commit({ d: "d" });
  await repo.task("caught-up");
  await repo.git("merge", "-q", "wt/by-hand");
  await repo.commit({ "README.md": "theirs" });
  await repo.at(".worktrees/caught-up").git("rebase", "-q", "main");
  await repo.wt("land", "check");
  await repo.commit({ later: "" });
  await shellAgent(repo, "audit", say({ decision: "changes_requested" }));
  await repo.json("agent", "review", "audit", "Read", "--task", "review");
  repo.write(".wt-setup", "#!/bin/sh\n", 0o755);
  await repo.task("setup");
  await liveAgent(await repo.task("z-asks")).report("PermissionRequest");

  const lines = (await repo.json("list")).map(({ name, status, reason }) => `${name} ${status}: ${reason}`);
  expect(lines).toEqual(
    [
      /^a-ready ready: 1 commit to land on main$/,
      /^by-hand landed: /,
      /^caught-up idle: not begun/,
      /^check blocked: check failed: "test ! -e b"/,
      /^conflict blocked: conflicts with main in README.md$/,
      /^review blocked: changes requested by audit/,
      /^setup idle: .*set-up was skipped/,
      /^z-asks waiting: claude /,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  const table = (await repo.ok(["wt", "list"])).split("\n").map((line) => line.split(/ +/));
  expect(table[0].slice(0, 4)).toEqual(["NAME", "STATUS", "FOR", "REASON"]);
  expect(table.slice(1).map(([name]) => name)).toEqual([
    "z-asks",
    "check",
    "conflict",
    "review",
    "a-ready",
    "caught-up",
    "setup",
    "by-hand",
  ]);
  expect((await repo.json("prune")).filter(({ removed }) => removed)).toMatchObject([{ name: "by-hand" }]);
});

test("a note is uncommitted for no command, and a source file with such a name is for all", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await task.commit({ a: "a" });
  await repo.commit({ b: "b" });
  task.write("REPORT.md", "note");
  task.write("REPORTS.ts", "code");
  expect(await repo.json("show", "cart")).toMatchObject({ dirty: 1, notes: ["REPORT.md"] });
  for (const line of ["sync cart", "land cart", "rm cart --discard-commits"])
    expect(await repo.wt(...line.split(" "))).toMatchObject({ code: 3 });
  await shellAgent(repo, "lead", implemented);
  await repo.json("agent", "implement", "lead", "Finish", "--task", "cart");
  expect(await task.git("status", "--porcelain")).toBe("?? REPORT.md");
  await repo.json("sync", "cart");
  expect(await repo.wt("rm", "cart", "--discard-commits", "--purge")).toMatchObject({ code: 3 });
  expect(await repo.json("land", "cart")).toMatchObject([{ outcome: "landed", removed: true }]);
  await repo.json("restore", "cart");
  expect(task.read("REPORT.md")).toBe("note");
});

test("a killed tree leaves no task waiting", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("cart")).commit({ a: "a" });
  await shellAgent(repo, "bad", say({ decision: "failed" }));
  await shellAgent(
    repo,
    "audit",
    say({ delegations: [{ id: "d", agent: "bad", action: "ask", prompt: "p", failure_policy: "escalate_human" }] }),
  );
  await repo.wt("agent", "review", "audit", "Read", "--task", "cart");
  expect(await repo.json("list")).toMatchObject([
    { status: "waiting", reason: expect.stringContaining("wt job resume job-1") },
  ]);
  await repo.json("job", "kill", "job-1");
  await repo.json("job", "run", "job-1/continuation");
  expect(await repo.json("list")).toMatchObject([{ status: "ready" }]);
});

test("a worktree that is half checked out reads as being made, and is waited for", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitattributes": "slow filter=slow\n", slow: "1" });
  const smudge = `touch ${lab.file("begun")}; until [ -e ${lab.file("go")} ]; do sleep 0.05; done; cat`;
  await repo.git("config", "filter.slow.smudge", smudge);
  const making = repo.task("cart");
  await until("the checkout", () => lab.exists("begun"));
  expect(await repo.json("list")).toMatchObject([{ status: "working", reason: "its worktree is being made" }]);
  expect((await repo.wt("wait", "cart", "--timeout", "200ms")).code).toBe(1);
  const waiting = repo.json("wait", "cart");
  lab.write("go", "");
  await making;
  expect(await waiting).toMatchObject([{ status: "idle" }]);
});
