// What the autopilot must not land, and must not tell an agent. The agent is the test, through its hooks.

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Lab, until } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";

async function piloted(lab: Lab, verify = "true") {
  const repo = await lab.repo("shop", { "README.md": "# Shop\n", "logo.bin": "\0old" });
  lab.defer(() => repo.wt("daemon", "stop"));
  const task = await repo.task("cart", "--land", "--verify", verify);
  await repo.json("daemon", "restart", "--poll", "200ms");
  const agent = liveAgent(task);
  await agent.report("UserPromptSubmit");
  await task.commit({ "half.txt": "half" });
  const reads = (status: string, reason: string) =>
    until(
      async () => (await repo.wt("list")).stdout,
      async () => (await repo.json("list")).some((line) => line.status === status && line.reason.includes(reason)),
    );
  /** Returns once the loop has been round again. */
  const passOver = async () => {
    await (await repo.task("other", "-a", "none", "--verify", "true")).commit({ other: crypto.randomUUID() });
    await repo.json("set", "other", "--autopilot", "land");
    await repo.json("wait", "other", "--until", "landed");
  };
  return { repo, task, agent, reads, passOver };
}

test("a background job, an interruption and a person's file each keep a task from landing", async () => {
  await using lab = new Lab();
  const { repo, task, agent, reads, passOver } = await piloted(lab);
  await agent.report("Stop", { background_tasks: [{ status: "running" }] });
  await passOver();
  await reads("working", "in the background");

  await agent.report("UserPromptSubmit");
  await agent.report("SessionEnd");
  await passOver();
  await reads("waiting", "interrupted");
  expect((await repo.wt("wait", "cart", "--until", "landed")).code).toBe(3);

  task.write("mine.md", "mine");
  await repo.json("set", "cart", "--autopilot", "land");
  await reads("blocked", "leaves to you");
  expect(repo.exists("half.txt")).toBe(false);
  // The worktree may be gone as soon as this is committed.
  await task.git("add", "mine.md");
  await task.git("commit", "-qm", "Add mine");
  await until("the landing", () => repo.exists("half.txt"));
});

test("a conflict with no markers stays open until the agent deals with it", async () => {
  await using lab = new Lab();
  const { repo, task, agent, passOver } = await piloted(lab);
  await task.commit({ "logo.bin": "\0task" });
  await repo.commit({ "logo.bin": "\0base" });
  await agent.report("Stop");
  await until("the merge", () => repo.exists(".git/worktrees/cart/MERGE_HEAD"));
  await repo.json("set", "cart", "--autopilot", "off");
  const prompt = await until("the message", () => {
    using database = new Database(lab.home.file(".local/state/coppice/coppice.db"));
    database.run("PRAGMA busy_timeout = 30000");
    return database.query("UPDATE messages SET state = 'taken', turn = 1 RETURNING text").values()[0]?.[0];
  });
  expect(prompt).toContain("logo.bin");
  lab.settings({ landing: { max_fix_rounds: 0 } });
  await repo.json("set", "cart", "--autopilot", "land");
  await passOver();
  expect([repo.read("logo.bin"), repo.exists(".git/worktrees/cart/MERGE_HEAD")]).toEqual(["\0base", true]);
  task.write("logo.bin", "\0both");
  // Git deletes a file before it writes the new one.
  await until("the landing", async () => (await repo.run(["cat", "logo.bin"])).stdout === "\0both");
});

test("the base is not taken in for a fix where a merge driver would drop its change", async () => {
  await using lab = new Lab();
  const { repo, task, agent, reads } = await piloted(lab);
  repo.write(".git/info/attributes", "conf merge=ours\n");
  await repo.git("config", "merge.ours.driver", "true");
  const head = await task.commit({ conf: "task\n", both: "task\n" });
  await repo.commit({ conf: "base\n", both: "base\n" });
  await agent.report("Stop");
  await reads("blocked", "merge driver");
  expect([await task.git("rev-parse", "HEAD"), await task.git("status", "--porcelain")]).toEqual([head, ""]);
});

test("land --fix does not land a turn that ends in a question while it waits", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  const agent = liveAgent(task);
  await agent.report("UserPromptSubmit");
  await task.commit({ "half.txt": "half" });
  const landing = repo.spawn(["wt", "land", "cart", "--fix"]);
  await landing.stderr.getReader().read();
  await agent.report("Stop", { last_assistant_message: "NEEDS A PERSON: half done" });
  expect([await landing.exited, repo.exists("half.txt")]).toEqual([3, false]);
});
