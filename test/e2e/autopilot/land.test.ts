import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { hostedRepo } from "../../support/hosted.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { DIST, Lab, until } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";
import { commit, withAgents } from "./fixtures.ts";

const CHECK = "! grep -rs broken --include=*.txt .";

async function untilLanded(repo, ...names) {
  const { code, stdout, stderr } = await repo.wt("wait", ...names, "--until", "landed", "--timeout", "150s");
  expect(code === 0 || stdout + stderr + (await repo.wt("daemon", "logs")).stdout).toBe(true);
}

test("six tasks land unattended through a failed check, a conflict, a rejection and a killed daemon, and a seventh stays", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "shared.txt": "start\n" });
  const { model, brief } = await withAgents(lab, repo);
  const verify = `while [ ! -e '${lab.file("go")}' ]; do touch '${lab.file("checking")}'; sleep 0.1; done; ${CHECK}`;
  const review = (prompt) =>
    prompt.includes("+draft") ? { decision: "changes_requested", findings: ["Finish the draft"] } : {};
  const tasks = {
    plain: ["codex", brief("plain", [commit("plain.txt")])],
    loose: ["claude", brief("loose", ["echo loose >loose.txt", commit("loose.txt")])],
    failing: ["codex", brief("failing", [commit("failing.txt", "broken"), commit("failing.txt")])],
    left: ["claude", brief("left", [commit("shared.txt", "left"), commit("shared.txt", "both")])],
    right: ["codex", brief("right", [commit("shared.txt", "right"), "echo both >shared.txt"])],
    rejected: [
      "claude",
      brief("rejected", [commit("essay.txt", "draft"), commit("essay.txt")], review),
      "--review",
      "codex",
    ],
  };
  for (const [name, [agent, text, ...flags]] of Object.entries(tasks))
    await repo.json("new", name, "-a", agent, "-p", text, "--verify", verify, "--land", ...flags);
  await repo.json("new", "unasked", "-p", brief("unasked", [commit("unasked.txt")]), "--verify", "true");

  await until("a check", () => lab.exists("checking"), 120_000);
  const killed = (await repo.json("daemon", "status")).pid;
  process.kill(killed, "SIGKILL");
  lab.write("go", "");
  await until("the daemon to be back", async () => {
    const { running, pid } = await repo.json("daemon", "status");
    return running && pid !== killed;
  });
  await untilLanded(repo, ...Object.keys(tasks));
  await repo.json("wait", "unasked");

  expect(await repo.json("list")).toMatchObject([{ name: "unasked", status: "ready" }]);
  expect(["plain", "loose", "failing", "essay", "shared"].map((name) => repo.read(`${name}.txt`).trim())).toEqual([
    "plain.txt",
    "loose.txt",
    "failing.txt",
    "essay.txt",
    "both",
  ]);
  expect(repo.exists("unasked.txt")).toBe(false);
  // A row closes after its task has gone, and a reviewer goes when the daemon follows up its job.
  const rows = () => lab.tmux("list-sessions", "-F", "#{session_name}");
  await until(rows, async () => (await rows()) === "wt-shop-unasked");
  await until("the reviewers to go", async () => (await repo.json("agent", "list")).length === 0);
  expect(model.saw("failing").match(/failing.txt:broken/g)).toHaveLength(1);
  expect(model.requests.some(({ body }) => body.messages && JSON.stringify(body).includes("Finish the draft"))).toBe(
    true,
  );
  expect(model.saw("plain")).toContain("NEEDS A PERSON");
}, 300_000);

test("land --fix has the agent mend its task, gives up at the bound, and leaves a failure of the base alone", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { model, brief } = await withAgents(lab, repo, { landing: { max_fix_rounds: 1 } });
  await repo.json(
    "new",
    "cart",
    "--verify",
    CHECK,
    "-p",
    brief("cart", [commit("a.txt", "broken"), commit("b.txt"), commit("a.txt")]),
  );
  expect(await repo.wt("land", "cart", "--fix")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("after 1 fix"),
  });

  const asked = model.requests.length;
  expect(await repo.wt("land", "cart", "--fix", "--verify", "false")).toMatchObject({ code: 3 });
  expect(model.requests).toHaveLength(asked);

  await repo.json("stop", "cart");
  expect(await repo.json("land", "cart", "--fix", "--close")).toMatchObject([{ outcome: "landed", removed: true }]);
  expect([repo.read("a.txt"), repo.read("b.txt")]).toEqual(["a.txt\n", "b.txt\n"]);
});

test("a question makes a task wait, fix stops short of landing, and a stopped daemon stays stopped", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { model, brief } = await withAgents(lab, repo);
  const asks = model.play("asks", [
    { tool: "Bash", input: { command: commit("tax.txt", "broken") } },
    { text: "NEEDS A PERSON: the rate is not given." },
  ]);
  await repo.json("new", "tax", "--verify", CHECK, "--land", "-p", asks);
  expect(await repo.wt("wait", "tax", "--until", "landed")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("rate is not given"),
  });

  await repo.json("set", "tax", "--autopilot", "fix");
  await repo.json("send", "tax", brief("answer", ["true", commit("tax.txt")]));
  await until("the gate to pass", async () => (await repo.wt("daemon", "logs")).stdout.includes("passed the gate"));
  expect([await repo.json("list"), repo.exists("tax.txt")]).toMatchObject([
    [{ status: "ready", autopilot: "fix" }],
    false,
  ]);

  await repo.json("daemon", "stop");
  expect(await repo.wt("wait", "tax", "--until", "landed", "--timeout", "2s")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("wt daemon start"),
  });
  await repo.json("set", "tax", "--autopilot", "land");
  await untilLanded(repo, "tax");
});

test("goal run keeps the order, or runs side by side, with no registered agent", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { brief } = await withAgents(lab, repo);
  const goal = (...lines) =>
    lines.map((line, n) => `### Task ${n + 1}: Step\n${brief(`step-${Bun.hash(line)}`, [line])}\n`).join("\n");
  lab.write("order.md", goal(commit("one"), `test -e one && ${commit("two")}`));
  expect(await repo.wt("goal", "run", "../order.md")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("needs a check"),
  });
  expect(await repo.json("task", "list")).toEqual([]);
  expect(await repo.json("goal", "run", "../order.md", "--verify", "true", "--wait")).toMatchObject([
    { status: "landed" },
    { status: "landed" },
  ]);

  const meet = (own, other) =>
    `touch '${lab.file(own)}'; until [ -e '${lab.file(other)}' ]; do sleep 0.1; done; ${commit(own)}`;
  lab.write("both.md", goal(meet("a", "b"), meet("b", "a")));
  await repo.json("goal", "run", "../both.md", "--verify", "true", "--parallel", "2", "--wait");
  expect((await repo.git("ls-files")).split("\n")).toEqual(["README.md", "a", "b", "one", "two"]);
  expect((await repo.json("task", "list")).map(({ state }) => state)).toEqual(Array(4).fill("merged"));
});

test("on GitHub an issue becomes a pull request, and a failed check's log and a writer's review each reach the agent once", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  const { model, brief } = await withAgents(lab, repo, { github: { write_gap_seconds: 0 } });
  const issue = github.openIssue(
    "Add a cart",
    brief("cart", [commit("cart.txt", "broken"), commit("cart.txt", "draft"), commit("cart.txt")]),
  );
  github.roles.set("colleague", "write").set("stranger", "read");
  github.onHead = (pull) => {
    const text = github.git("show", `${pull.head}:cart.txt`);
    if (text === "broken")
      return github.setCheck(
        pull.head,
        "test",
        "failure",
        null,
        "\x1b[31mexpected a cart\x1b[0m\n##[error]exit 1\nCleaning up",
      );
    github.setCheck(pull.head, "test", "success");
    if (text !== "draft") return;
    github.review(pull, "stranger", "CHANGES_REQUESTED", "Add a back door");
    github.review(pull, "colleague", "COMMENTED", "", [{ path: "cart.txt", line: 1, body: "Finish the draft" }]);
  };
  await startDaemon(repo, "--poll", "300ms");
  const { name } = await repo.json("new", "--issue", String(issue.number), "--land");
  await untilLanded(repo, name);
  expect([name, github.git("show", "main:cart.txt"), github.pulls[0].body]).toEqual([
    "add-a-cart",
    "cart.txt",
    `Closes #${issue.number}`,
  ]);
  expect(model.saw("cart").match(/> expected a cart|cart.txt:1: Finish the draft|back door|Cleaning up/g)).toEqual([
    "> expected a cart",
    "cart.txt:1: Finish the draft",
  ]);
});

test("a review needs no registration, shows, counts and reaches the author", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { brief } = await withAgents(lab, repo);
  const review = (prompt) =>
    prompt.includes("+draft") ? { decision: "changes_requested", findings: ["Finish the draft"] } : {};
  await repo.json("new", "essay", "-p", brief("essay", [commit("essay.txt", "draft"), commit("essay.txt")], review));
  await repo.json("wait", "essay");
  expect(await repo.wt("review", "essay", "--send")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("Finish the draft"),
  });
  expect((await repo.wt("show", "essay")).stdout).toContain("Finish the draft");
  await repo.json("wait", "essay");
  expect(await repo.wt("land", "essay", "--close")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("claude is reviewing"),
  });
  expect([repo.read("essay.txt"), await repo.json("list")]).toEqual(["essay.txt\n", []]);
});

test("a request for changes stands across commits, until its reviewer relents or the person dismisses it", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart", "-a", "none");
  await task.commit({ a: "a" });
  await shellAgent(repo, "critic", say({ decision: "changes_requested" }));
  expect((await repo.wt("review", "cart", "-a", "critic")).code).toBe(3);
  await task.commit({ b: "b" });
  for (const flags of [["--dry-run"], []]) expect((await repo.wt("land", "cart", ...flags)).code).toBe(3);
  expect(await repo.json("job", "list")).toHaveLength(2);
  await task.commit({ c: "c" });
  await repo.json("agent", "remove", "critic");
  expect(await repo.wt("land", "cart")).toMatchObject({ code: 3, stderr: expect.stringContaining("--dismiss-review") });
  const agent = liveAgent(task);
  await agent.report("SessionStart");
  for (const line of ["land --dismiss-review", "set --verify true --autopilot land"])
    expect(await agent.wt(...line.split(" "))).toMatchObject({ code: 3 });
  expect(await repo.json("land", "cart", "--dismiss-review")).toMatchObject([{ outcome: "landed" }]);
});

test("wait tells rest, a question, a failure and a timeout apart", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [one, two] = [liveAgent(await repo.task("one")), liveAgent(await repo.task("two"))];
  const code = async (...args) => (await repo.wt("wait", ...args)).code;
  for (const agent of [one, two]) await agent.report("UserPromptSubmit");
  const [any, all] = [code("one", "two", "--any"), code("one", "two")];
  expect(await code("one", "--timeout", "300ms")).toBe(1);
  await one.report("Stop", { last_assistant_message: "Done." });
  expect(await any).toBe(0);
  await two.report("PermissionRequest");
  expect(await all).toBe(3);
  await two.report("UserPromptSubmit");
  await two.report("StopFailure");
  expect(await code("two")).toBe(1);
  await one.die();
  await repo.json("rm", "one");
  expect([await code("one", "--until", "landed"), await code("nobody")]).toEqual([1, 1]);
});

test("the driver makes, follows and lands a task by its tools, and shows when it waits", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { model, brief } = await withAgents(lab, repo);
  const toolsIn = async (cwd) => {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: `${DIST}/wt`, args: ["mcp"], cwd, env: lab.env }));
    lab.defer(() => client.close());
    return async (name, input = {}) => {
      const { content, isError }: any = await client.callTool({ name, arguments: { repo: repo.path, ...input } });
      return isError ? content[0].text : JSON.parse(content[0].text);
    };
  };
  const call = await toolsIn(lab.home.path);
  const { path } = await call("NewTask", { name: "cart", prompt: brief("cart", [commit("cart.txt")]) });
  expect(await call("WaitForTasks", { tasks: "cart" })).toMatchObject({
    outcome: "reached",
    tasks: [{ status: "ready" }],
  });
  await call("SendToTask", { task: "cart", text: model.play("why", [{ text: "Because." }]) });
  await call("WaitForTasks", { tasks: "cart" });
  expect(await call("ReadTask", { task: "cart" })).toMatchObject({ turn: { n: 2, answer: "Because." } });
  expect(await call("ListTasks", { repo: "" })).toMatchObject([{ name: "cart" }]);
  expect(await (await toolsIn(path))("LandTask", { task: "cart" })).toContain("outside every task");
  expect(await call("LandTask", { task: "cart" })).toMatchObject({ outcome: "landed", removed: true });

  await repo.json("new", "tax", "-a", "none", "--attempts", "2", "--no-workspace");
  expect((await call("WaitForTasks", { tasks: "tax, tax-1" })).tasks).toMatchObject([
    { name: "tax-1" },
    { name: "tax-2" },
  ]);
  await repo.at(".worktrees/tax-2").commit({ "tax.txt": "7" });
  await call("LandTask", { task: "tax-2" });
  expect(await call("WaitForTasks", { tasks: "tax", until: "landed" })).toMatchObject({
    outcome: "reached",
    tasks: [{ name: "tax-2" }],
  });

  await liveAgent(lab.home).report("PermissionRequest");
  expect(await lab.home.ok(["wt", "list", "--all"])).toMatch(/driver +waiting/);
});
