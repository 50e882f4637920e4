import { expect, test } from "bun:test";
import { say, shellAgent } from "../support/jobs.ts";
import { Lab } from "../support/lab.ts";

test("a newcomer's slips are answered with what was meant", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "GOAL.md": "### Task 1: Cart\n" });
  (await repo.task("wip")).write("draft.txt", "");
  await repo.task("gone");
  await repo.json("rm", "gone");
  await repo.json("goal", "import", "--file", "GOAL.md");
  const slips = {
    "remove wip": "Did you mean rm?",
    "list -H vm1": "Put it first: wt -H <host> list",
    "-r shop list": "Put flags after the command",
    "land wip --no-verify": "See: wt land -h",
    "new cart Add": "It takes only <name>, and flags. See",
    "new cart --allow docs,src": "Repeat the flag",
    "show gone": "wt restore gone",
    "show task-001": "wt task run task-001",
    "rm wip --purge": "lost for good",
  };
  for (const [line, advice] of Object.entries(slips))
    expect([line, (await repo.wt(...line.split(" "))).stderr]).toEqual([line, expect.stringContaining(advice)]);
});

test("a repository's given name, and the task you are in, serve every command", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await shellAgent(repo, "lead", say(), "--repo", "owner/project", "--path", ".");
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "" });
  expect(await lab.json("list", "--repo", "owner/project")).toMatchObject([{ name: "cart" }]);
  expect(await task.json("land")).toMatchObject([{ name: "cart", outcome: "landed", removed: false }]);
  repo.write(".wt.jsonc", "{ broken");
  expect((await lab.wt("doctor", "--repo", "owner/project")).stdout).toContain(".wt.jsonc");
});
