// What a person meets first, and what a script gets when a command fails.
import { expect, test } from "bun:test";
import { shellAgent } from "../support/jobs.ts";
import { Lab } from "../support/lab.ts";
import { commit, withAgents } from "./autopilot/fixtures.ts";

test("help is short, and bare wt shows the tasks and what to do next", async () => {
  await using lab = new Lab();
  const help = await lab.ok(["wt", "help"]);
  expect(help.split("\n").length).toBeLessThanOrEqual(40);
  expect(help).toMatch(/ new .* list .* send .* land .*wt help --all/s);
  expect([await lab.ok(["wt"]), await lab.ok(["wt", "-h"])]).toEqual([help, help]);
  expect(await lab.ok(["wt", "-h", "--all"])).toBe(await lab.ok(["wt", "help", "--all"]));

  const repo = await lab.repo();
  expect(await repo.ok(["wt"])).toMatch(/^No tasks yet.*Next: wt new/s);
  await repo.task("tax");
  expect(await repo.ok(["wt"])).toMatch(/tax +idle .*Next: wt send tax/s);
  expect(await repo.ok(["wt", "list"])).not.toContain("yes");
  expect(await repo.ok(["wt", "show", "tax"])).not.toContain("merged");
  await (await repo.task("cart")).commit({ cart: "1" });
  expect(await repo.ok(["wt"])).toMatch(/cart +ready .*Next: wt land cart/s);
});

test("the commands for jobs point to those for tasks", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("tax");
  for (const words of [["status"], ["task", "list"]])
    expect((await repo.wt(...words)).stderr).toBe("shop has 1 task of no goal or job. See: wt list\n");
  expect(await repo.wt("agent", "run", "tax", "Why?")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("wt send tax"),
  });
  expect((await repo.wt("init")).stderr).toContain("wt prepare");

  expect(await repo.json("agent", "type", "show", "planner")).toMatchObject({ autonomy_policy: "read-only" });
  lab.settings({ agents: { Planner: { runtime: "codex" } } });
  expect(await repo.json("agent", "type", "show", "planner")).toMatchObject({ runtime: "codex" });
});

test("a merged task's number does not lead to another goal's task", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  for (const goal of ["first", "second"])
    await repo.json("goal", "import", "--file", lab.write(`${goal}.md`, "### Task 1: Step\nDo it.\n"));
  await shellAgent(repo, "lead", "true");
  await (await repo.task("task-001")).commit({ step: "1" });
  await repo.json("land", "task-001", "--verify", "true");
  expect(await repo.wt("task", "run", "task-001", "--owner", "lead")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has been merged"),
  });
  expect(await repo.json("task", "list", "--goal", "second")).toMatchObject([{ state: "planned", owner: null }]);
});

test("with --json every failure is one document, and a flag that is given twice is warned of", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  for (const [words, exit, code] of [
    [["lsit"], 2, "unknown-command"],
    [["list", "--al"], 2, "unknown-flag"],
    [["show", "absent"], 1, "no-task"],
    [["-H", "vm", "cd"], 2, "only-here"],
  ]) {
    const result = await repo.wt(...words, "--json");
    const { error } = JSON.parse(result.stdout);
    expect([result.code, error.code, result.stderr]).toEqual([exit, code, `error: ${error.message}\n${error.next}\n`]);
  }
  expect((await repo.wt("send", "absent", "--", "--json")).stdout).toBe("");
  expect((await repo.wt("new", "../up", "-p", "--json")).stdout).toBe("");

  await repo.task("tax");
  const partly = await repo.wt("restore", "absent", "tax", "--json");
  expect(Object.keys(JSON.parse(partly.stdout))).toEqual(["error"]);
  expect(await repo.wt("path", "tax", "-r", "absent", "-r", "shop")).toMatchObject({
    code: 0,
    stderr: "warning: --repo takes one value and was given 2. Only the last counts.\n",
  });
});

test("a task is not called ready while the checkout of its base is in the way", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { rate: "0\n", ".gitignore": "local\n" });
  await (await repo.task("tax")).commit({ rate: "1\n" });
  await (await repo.task("cart")).commit({ ".gitignore": "", local: "theirs\n" });
  const statuses = async () => Object.fromEntries((await repo.json("list")).map(({ name, status }) => [name, status]));
  repo.write("unrelated", "mine\n");
  expect(await statuses()).toEqual({ tax: "ready", cart: "ready" });

  repo.write("rate", "mine\n");
  expect(await statuses()).toEqual({ tax: "blocked", cart: "ready" });
  for (const command of ["show", "wait", "land"])
    expect((await repo.wt(command, "tax")).stdout).toMatch(/blocked.*would overwrite uncommitted work in \S+: rate/s);

  await repo.git("restore", "rate");
  repo.write("local", "mine\n");
  expect(await statuses()).toEqual({ tax: "ready", cart: "blocked" });
  expect((await repo.wt("land", "cart")).code).toBe(3);
  await repo.json("land", "tax");
});

test("the advice among attempts, and after a landing with the agent still open, can be followed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { brief } = await withAgents(lab, repo);
  const next = async () => /^Next: (.*)/m.exec(await repo.ok(["wt"]))[1];
  for (const { path } of await repo.json("new", "tax", "-a", "none", "--attempts", "2", "--no-workspace"))
    await repo.at(path).commit({ tax: path });
  expect(await next()).toBe("wt compare tax");
  await repo.json("rm", "tax-1", "--force");
  expect(await next()).toBe("wt land tax-2");
  await repo.json("land", "tax-2");

  await repo.json("new", "cart", "-p", brief("cart", [commit("cart")]));
  await repo.json("wait", "cart");
  expect((await repo.wt("land", "cart")).stderr).toContain("Remove it later with: wt rm cart --close");
  await repo.ok(["sh", "-c", await next()]);
  expect(await repo.ok(["wt"])).toStartWith("No task is open here.\n\nNext: wt new");
});

test("the list fits a narrow terminal by leaving columns out, and a wide one or a pipe gets them all", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("fix-login");
  const header = (text) => /^NAME.*/m.exec(text)[0].trim().split(/ +/).join(" ");
  const on = async (width) => {
    await lab.tmux("new-session", "-d", "-s", `w${width}`, "-c", repo.path, "read start; wt; read end");
    await lab.tmux("resize-window", "-t", `w${width}`, "-x", `${width}`);
    await lab.tmux("send-keys", "-t", `w${width}`, "Enter");
    await lab.shows(`w${width}`, "Next:");
    return lab.tmux("capture-pane", "-p", "-t", `w${width}`);
  };
  const narrow = await on(80);
  expect(header(narrow)).toBe("NAME STATUS FOR REASON AGENT BASE AHEAD DIRTY");
  expect(narrow).toMatch(/\nfix-login +idle +<1m +not begun, so nothing to land +- +main +0 +0\n\nNext:/);
  const all = "NAME STATUS FOR REASON AGENT BRANCH BASE AHEAD BEHIND MERGED DIRTY";
  expect([header(await on(150)), header(await repo.ok(["wt", "list"]))]).toEqual([all, all]);
});
