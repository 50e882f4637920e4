import { expect, test } from "bun:test";
import { chmodSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { contentsOf } from "../../support/contents.ts";
import { sendHook, shellCall } from "../../support/hooks.ts";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

/** Returns what the agent was told at its start. */
async function turn(task, work = () => {}) {
  const reply = await sendHook(task, "claude", "UserPromptSubmit", { prompt: "Do it" });
  await work();
  await sendHook(task, "claude", "Stop", { last_assistant_message: "Done." });
  return reply?.hookSpecificOutput?.additionalContext;
}

const fails = (code, text) => ({ code, stdout: "", stderr: expect.stringContaining(text) });

test("ignored and large files are left alone, and nothing uncommitted is published", async () => {
  await using lab = new Lab();
  const repo = await lab.clone("shop", { ".gitignore": ".env\n", key: "1\n" });
  const task = await repo.task("tax");
  const odd = Buffer.concat([Buffer.from(`${task.path}/`), Buffer.from([0xff])]);
  task.write(".env", "IGNORED-SECRET\n");
  task.write("draft", "DRAFT-SECRET\n", 0o600);
  task.write("staged", "STAGED-SECRET\n");
  task.write("big", Buffer.alloc(10 * 1024 * 1024 + 1));
  await task.git("add", "staged");
  chmodSync(task.file("key"), 0o600);
  if (process.platform === "linux") writeFileSync(odd, "");
  await turn(task, async () => {
    await task.git("rm", "-qf", "staged");
    for (const file of [task.file("draft"), odd]) rmSync(file, { force: true });
    task.write("key", "2\n");
    task.write("big", "small now\n");
    await task.git("commit", "-qam", "Change the key");
    await task.git("push", "-q", "origin", "HEAD");
    for (let n = 0; n <= 2000; n++) task.write(`packages/${n}`, "");
  });
  expect(await task.json("diff", "--turn=1", "--stat")).toMatchObject({
    left_out: ["big", "packages/"],
    diff: expect.not.stringMatching(/big|packages|\.env/),
  });
  const saved = await task.git("rev-parse", "--git-path", "coppice/checkpoints");
  expect((await task.run(["grep", "-rq", "IGNORED-SECRET", saved])).code).toBe(1);
  await lab.git("init", "-q", "--bare", "mirror.git");
  await repo.git("push", "-q", "--mirror", lab.file("mirror.git"));
  expect(await lab.at("mirror.git").git("cat-file", "--batch-all-objects", "--batch")).not.toContain("SECRET");

  await turn(task, () => rmSync(task.file(".gitignore")));
  const { stdout, stderr } = await task.wt("undo", "--turn=1");
  expect(stdout).toStartWith("tax is back as it was before turn 1, but for what is left alone");
  expect(stderr).toMatch(/Left alone.*: \.env, big, packages\/\. .*\n.*had been pushed, and stay on origin\/wt\/tax\./);
  expect([".env", "big", "draft", "staged", "key"].map((name) => task.read(name))).toEqual([
    ...["IGNORED-SECRET\n", "small now\n", "DRAFT-SECRET\n", "STAGED-SECRET\n", "1\n"],
  ]);
  expect(["draft", "key"].map((name) => statSync(task.file(name)).mode & 0o777)).toEqual([0o600, 0o600]);
  expect([task.exists("packages/7"), existsSync(odd)]).toEqual([true, process.platform === "linux"]);
});

test("undo goes back turn by turn, redo loses nothing, and both outlive a removal until it expires", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("tax");
  expect(await task.wt("undo")).toMatchObject(fails(1, "has had no turn"));
  expect(await task.wt("undo", "--redo")).toMatchObject(fails(1, "no undo to take back"));
  await turn(task, () => task.commit({ a: "1\n" }));
  await turn(task, () => task.write("a", "2\n"));
  expect(await task.wt("diff", "--turn=3")).toMatchObject(fails(1, "it has had 2 turns"));
  await sendHook(task, "claude", "SessionEnd");
  await repo.json("rm", "tax", "--force");
  await repo.json("restore", "tax");

  const lock = task.write(await task.git("rev-parse", "--git-path", "index.lock"), "");
  expect(await task.wt("undo")).toMatchObject(fails(3, "index.lock"));
  rmSync(lock);
  expect(await task.json("undo")).toMatchObject({ turn: 2, undone: [2], restored: ["a"] });
  expect(await task.json("undo")).toMatchObject({ turn: 1, undone: [1, 2], deleted: ["a"] });
  expect(await task.wt("undo")).toMatchObject(fails(1, "none is left to undo"));
  expect(await turn(task, () => task.write("b", "3\n"))).toMatch(/undid.*\n- turn 1: Do it\n- turn 2: Do it\n/);

  const latest = await contentsOf(task);
  expect((await task.wt("undo", "--redo")).stderr).toContain("What it replaced is kept too");
  expect([task.read("a"), task.exists("b")]).toEqual(["1\n", false]);
  expect(await task.json("undo", "--redo")).toMatchObject({ undone: [3] });
  expect(await turn(task)).toMatch(/gone.*\n- turn 3.*\n.*is back:\n- turn 1.*\n- turn 2/);
  expect(await turn(task)).toBeUndefined();
  await task.json("undo", "--redo");
  expect(await contentsOf(task)).toEqual(latest);

  expect(await repo.git("for-each-ref", "refs/coppice/checkpoints")).not.toBe("");
  await sendHook(task, "claude", "SessionEnd");
  await repo.json("rm", "tax", "--force");
  await repo.json("restore", "tax", "--purge");
  expect(await repo.git("for-each-ref", "refs/coppice")).toBe("");
});

test("a turn with no prompt hook is checkpointed at its first tool call, and later calls start no git", async () => {
  await using lab = new Lab();
  const task = await (await lab.repo()).task("tax");
  const trace = { GIT_TRACE: lab.file("trace") };
  const hook = async (event, prompt_id) => {
    rmSync(trace.GIT_TRACE, { force: true });
    const fields = { prompt_id, transcript_path: lab.file("none.jsonl"), ...shellCall("true") };
    await sendHook(task, "claude", event, fields, trace);
    return lab.exists("trace") ? lab.read("trace").match(/(?<=built-in: git )\S+/g) : [];
  };
  // A session that was at work before its hooks knew of checkpoints may have written already.
  expect(await hook("PreToolUse", "zero")).toEqual([]);
  expect(await hook("UserPromptSubmit", "one")).toContain("status");
  for (const event of ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"])
    expect(await hook(event, "one")).toEqual([]);
  expect(await hook("PreToolUse", "two")).toEqual(["status"]);
  expect(await hook("PreToolUse", "two")).toEqual([]);
});

test("a job is a turn of its task, and the next job hears that it was undone", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("tax");
  const work = `cat > ${lab.file("prompt")}; [ $WT_JOB_ACTION = review ] || echo $WT_JOB_ID >> made`;
  await shellAgent(repo, "dev", `${work}; ${say({ decision: "implemented" })}`);
  await turn(task, () => task.commit({ first: "1\n" }));
  const before = await contentsOf(task);
  await repo.json("agent", "implement", "dev", "Make it", "--task=tax");
  await repo.wt("agent", "review", "dev", "Look", "--task=tax");
  expect(await task.json("read", "--all")).toMatchObject([
    { n: 1, author: "claude", job: null },
    { n: 2, author: "dev", job: "job-1", action: "implement", prompt: "Make it", answer: "Done", checkpoint: true },
    { n: 3, action: "review" },
  ]);
  expect((await task.json("diff", "--turn=2")).diff).toContain("+job-1");
  lab.defer(() => repo.wt("daemon", "stop"));
  await repo.json("set", "tax", "--autopilot=fix", "--verify=true");
  await repo.json("daemon", "stop");

  expect((await task.wt("undo")).stderr).toContain("Its autopilot is now off");
  expect(await contentsOf(task)).toEqual(before);
  await repo.json("agent", "implement", "dev", "Again", "--task=tax");
  expect(lab.read("prompt")).toContain("- turn 2: Make it");
});

test("the next command finishes an undo that was killed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("tax");
  const before = await contentsOf(task);
  await turn(task, () => task.commit({ a: "1\n" }));
  task.write("b", "A person's\n");
  const after = await contentsOf(task);
  const wait = `touch ${lab.file("moved")}; until [ -e ${lab.file("go")} ]; do sleep 0.05; done`;
  repo.write(".git/hooks/reference-transaction", `#!/bin/sh\n[ "$1" = committed ] || exit 0\n${wait}\n`, 0o755);
  const undo = task.spawn(["wt", "undo"]);
  await until("the branch to move", () => lab.exists("moved"));
  undo.kill("SIGKILL");
  await undo.exited;
  lab.write("go", "");

  expect((await repo.wt("show", "tax")).stderr).toContain('Finished the interrupted undo of "tax"');
  expect(await contentsOf(task)).toEqual(before);
  await task.json("undo", "--redo");
  expect(await contentsOf(task)).toEqual(after);
});

test("a turn in a set is undone in every member, from any of them", async () => {
  await using lab = new Lab();
  const [shop, api] = [await lab.repo(), await lab.repo("api")];
  const lead = await shop.task("tax", "--also", api.path);
  const member = api.at(".worktrees/tax");
  const both = () => Promise.all([lead, member].map(contentsOf));
  const before = await both();
  await turn(lead, () => Promise.all([lead.commit({ a: "1\n" }), member.commit({ b: "1\n" })]));
  const after = await both();
  expect((await lead.wt("diff", "--turn=1")).stderr).toContain(`wt diff tax --turn 1 -r ${api.path}`);
  expect((await member.json("diff", "--turn=1")).diff).toStartWith("diff --git a/b b/b");

  const lock = member.write(await member.git("rev-parse", "--git-path", "index.lock"), "");
  expect(await lead.wt("undo")).toMatchObject(fails(3, "index.lock"));
  rmSync(lock);
  expect(await both()).toEqual(after);
  expect(await member.json("undo")).toMatchObject({ deleted: ["a"], others: [{ repo: api.path, deleted: ["b"] }] });
  expect(await both()).toEqual(before);
  member.write("mine", "A person's\n");
  await lead.json("undo", "--redo");
  expect(await both()).toEqual(after);
  await lead.json("undo", "--redo");
  expect(member.read("mine")).toBe("A person's\n");
});

test("a submodule that a turn moved is named, and its files stay", async () => {
  await using lab = new Lab();
  const [repo, library] = [await lab.repo(), await lab.repo("library")];
  const task = await repo.task("tax");
  await task.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib");
  const head = await task.commit({});
  await turn(task, async () => {
    await task.at("lib").commit({ a: "1\n" });
    await task.commit({});
  });
  expect(await task.json("undo")).toMatchObject({ head, left_alone: ["lib/"] });
  expect(task.read("lib/a")).toBe("1\n");
});

test("undo returns to the task's branch, and moves no branch that it has left", async () => {
  await using lab = new Lab();
  const task = await (await lab.repo()).task("tax");
  await turn(task, () => task.git("switch", "-qc", "side"));
  await turn(task, async () => [await task.commit({ a: "1\n" }), await task.git("switch", "-qc", "other")]);
  const side = await task.git("rev-parse", "side");
  expect((await task.wt("undo")).stderr).toContain("side has moved or is in use since, so HEAD is detached");
  await task.json("undo");
  expect([await task.git("branch", "--show-current"), await task.git("rev-parse", "side")]).toEqual(["wt/tax", side]);
});

test("a file that a turn began to ignore is named, and is not shown as deleted", async () => {
  await using lab = new Lab();
  const task = await (await lab.repo()).task("tax");
  task.write("notes", "Mine\n");
  await turn(task, () => {
    task.write(".gitignore", "notes\n.env\n");
    task.write(".env", "SECRET\n");
  });
  const { diff, left_out } = await task.json("diff", "--turn=1");
  expect([diff.match(/^diff .*/gm), left_out]).toEqual([["diff --git a/.gitignore b/.gitignore"], ["notes"]]);
  expect(await task.json("undo")).toMatchObject({ deleted: [".gitignore"], left_alone: [".env", "notes"] });
});

test("in a set, unland takes back one member, and an undo then calls nothing landed", async () => {
  await using lab = new Lab();
  const [api, web] = [await lab.repo("api"), await lab.repo("web")];
  const lead = await api.task("tax", "--also", web.path);
  const other = web.at(".worktrees/tax");
  await turn(lead, () => Promise.all([lead.commit({ a: "1\n" }), other.commit({ b: "1\n" })]));
  await sendHook(lead, "claude", "SessionEnd");
  await api.json("land", "tax");
  expect((await api.wt("unland", "tax")).stderr).toContain(`wt unland tax --repo ${web.path}`);
  expect([api.exists("a"), lead.exists("a"), web.exists("b"), other.exists()]).toEqual([false, true, true, false]);
  expect(await lead.wt("undo")).toMatchObject({ code: 0, stderr: expect.not.stringContaining("has landed") });
  expect(await api.json("list")).toMatchObject([{ status: "idle" }]);
});
