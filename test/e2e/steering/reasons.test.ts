// What keeps an agent from going on, and how it comes back.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { signalProcess } from "../../../src/platform/process.ts";
import { Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { AGENTS, reasonIs, setUpSteering, shellStep } from "../../support/steering.ts";

const ROW = "wt-shop-tax";
const never = () => new Promise<never>(() => {});
const openStore = (lab: Lab) => new Database(lab.home.file(".local/state/coppice/coppice.db"));

test.each(orJust(AGENTS, 1))(
  "a message starts %s for the first time, and waits out its start-up dialog",
  async (agent) => {
    await using lab = new Lab();
    const { repo, model } = await setUpSteering(lab, {
      trusted: false,
    });
    const task = await repo.task("tax", "-a", agent);
    const commits = agent === "codex" ? [shellStep(agent, "git commit --allow-empty -m sandboxed")] : [];
    await repo.json("send", "tax", model.play("first", [...commits, { text: "Here." }]));
    expect(await reasonIs(repo, "tax", /held at a start-up dialog: .*\?/)).toMatchObject({
      status: "waiting",
      agent_state: "waiting",
      permission: null,
    });
    expect(await repo.wt("answer", "tax", "yes")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("wt attach"),
    });
    expect(await repo.wt("rm", "tax", "--close")).toMatchObject({ code: 3 });
    expect(model.requests).toEqual([]);

    const isOnYes = async () => /[❯›] (\d\. )?(Yes|Trust)/.test(await lab.screen(ROW));
    await until(
      () => lab.screen(ROW),
      async () => (await isOnYes()) || lab.press(ROW, "Down"),
    );
    await lab.tmux("send-keys", "-t", ROW, "Enter");
    await reasonIs(repo, "tax", agent === "codex" ? /1 commit to land/ : /has finished/);
    expect(await repo.json("read", "tax", "--all")).toMatchObject([{ prompt: "PLAY:first", answer: "Here." }]);
    if (agent === "codex") expect(await task.git("log", "-1", "--format=%s")).toBe("sandboxed");
  },
);

test.each(orJust(AGENTS, 0))("a Stop that another hook blocks does not end the turn of %s", async (agent) => {
  await using lab = new Lab();
  const bypass = { agent_args: { codex: ["--dangerously-bypass-hook-trust"] } };
  const { repo, model } = await setUpSteering(lab, { settings: bypass });
  const block = JSON.stringify({ decision: "block", reason: "Go on" });
  const command = `grep -q '"stop_hook_active":true' || { sleep 4; echo '${block}'; }`;
  const file = agent === "claude" ? ".claude/settings.json" : ".codex/hooks.json";
  const before = lab.home.exists(file) ? JSON.parse(lab.home.read(file)) : {};
  lab.home.write(file, JSON.stringify({ ...before, hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }));
  await repo.json("new", "tax", "-a", agent);
  const text = model.play("twice", [{ text: "Too early." }, { text: "Done.\nNEEDS A PERSON: the key\nThanks." }]);
  expect(await repo.wt("send", "tax", text, "--wait")).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/^Done/),
  });
  expect(await repo.json("read", "tax", "--all")).toMatchObject([{ outcome: "question" }]);
  expect((await repo.json("show", "tax")).reason).toBe(`${agent} asks: NEEDS A PERSON: the key`);
});

test("a reboot cuts turns off, and resume brings back rows, agents, held messages and the daemon", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  for (const agent of AGENTS) await repo.json("new", agent, "-a", agent, "-p", model.play(agent, [never]));
  await repo.json("new", "stopped", "-a", "claude");
  await repo.json("new", "shell", "-a", "none");
  await repo.task("rowless");
  await repo.json("stop", "stopped");
  const daemon = await repo.json("daemon", "start", "--workers=3");
  lab.defer(() => repo.wt("daemon", "stop"));
  await until("both turns", async () => {
    const turns = await Promise.all(AGENTS.map((agent) => repo.json("read", agent, "--all")));
    return turns.flat().length === 2 && AGENTS.every((agent) => model.saw(agent) !== "[]");
  });

  using store = openStore(lab);
  store.run("PRAGMA busy_timeout = 5000");
  const panes = (await lab.tmux("list-panes", "-a", "-F", "#{pane_pid}")).split("\n");
  for (const group of panes) signalProcess(-Number(group), "SIGKILL");
  signalProcess(daemon.pid, "SIGKILL");
  await until("tmux to end", async () => (await lab.run(["tmux", "list-sessions"])).code !== 0);
  await reasonIs(repo, "codex", /cut off when it ended/);
  store.run("UPDATE turns SET started_at = '2001-01-01T00:00:00.000Z'");
  for (const agent of AGENTS)
    expect(await reasonIs(repo, agent, /cut off by a reboot/)).toMatchObject({
      status: "waiting",
      agent_state: "exited",
    });

  expect(await repo.json("resume", "--all")).toMatchObject({
    tasks: [
      { name: "claude", agent: "started" },
      { name: "codex", agent: "started" },
      { name: "shell", agent: "none", row: { id: "wt-shop-shell" } },
    ],
    daemon: "started",
  });
  expect(await repo.json("daemon", "status")).toMatchObject({ running: true, workers: 3 });
  expect((await repo.json("show", "codex")).agent_state).toBe("idle");
  expect(await repo.json("resume", "codex")).toMatchObject({ tasks: [{ agent: "running" }], daemon: "running" });
  for (const agent of AGENTS) {
    const text = model.play(`${agent}-on`, [{ text: "On." }]);
    expect(await repo.json("send", agent, text, "--wait")).toMatchObject({ turn: 2, answer: "On." });
    expect(model.saw(`${agent}-on`)).toContain(`PLAY:${agent}`);
    expect(await repo.json("read", agent, "--all")).toMatchObject([{ outcome: "cut-off" }, { outcome: "finished" }]);
  }
});

test("Esc before Claude's first words ends the turn, and the prompt that comes back is a draft", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  await repo.json("new", "tax", "-a", "claude");
  const waiting = repo.wt("send", "tax", model.play("slow", [never]), "--wait");
  await until("the request", () => model.saw("slow") !== "[]");
  await lab.tmux("send-keys", "-t", ROW, "Escape");
  expect(await waiting).toMatchObject({ code: 1, stderr: expect.stringContaining("was interrupted") });
  await repo.json("send", "tax", model.play("next", [{ text: "Next." }]));
  expect(await reasonIs(repo, "tax", /held: something is typed/)).toMatchObject({ status: "waiting" });
  await lab.tmux("send-keys", "-t", ROW, "C-u");
  await reasonIs(repo, "tax", /has finished/);
  expect(await repo.json("read", "tax")).toMatchObject({ prompt: "PLAY:next", answer: "Next." });
});

test("an agent that keeps ending is not started for ever, and its message stays", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.bin.write("claude", `#!/bin/sh\necho started >> ${lab.file("starts")}\nexit 1\n`, 0o755);
  await repo.task("tax", "-a", "claude");
  await repo.task("bare", "-a", "none");
  expect(await repo.wt("send", "bare", "Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no agent"),
  });
  for (const words of [["tax"], ["tax", " \x07\n"], ["tax", "Hi", "--timeout=1s"]])
    expect((await repo.wt("send", ...words)).code).toBe(2);
  expect(await repo.wt("send", "tax", "x".repeat(100_001))).toMatchObject({ code: 1 });
  expect(lab.exists("starts")).toBe(false);

  expect(await repo.wt("send", "tax", "Hello", "--wait")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("ends without taking it"),
  });
  expect(lab.read("starts")).toBe("started\nstarted\n");
  expect(await repo.json("stop", "tax")).toEqual({ name: "tax", stopped: false, held_messages: 1 });
});

test("a crash cuts the turn off, and the message behind it brings the agent back", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  await repo.json("new", "tax", "-a", "codex", "-p", model.play("slow", [never]));
  await until("the request", () => model.saw("slow") !== "[]");
  await repo.json("send", "tax", model.play("next", [{ text: "Next." }]));
  const [{ pid }] = await repo.json("session", "list");
  signalProcess(pid, "SIGKILL");
  await reasonIs(repo, "tax", /has finished/);
  expect(await repo.json("read", "tax", "--all")).toMatchObject([{ outcome: "cut-off" }, { answer: "Next." }]);
});

test("a subagent in the background keeps its task working, and usage sums turns, subagents and jobs", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  const hasEnded = async () => (await repo.json("read", "tax", "--all"))[0]?.outcome === "finished";
  const late = () => until("the turn to end", hasEnded).then(() => shellStep("claude", "sleep 0"));
  const input = { description: "d", prompt: model.play("help", [late, never]), run_in_background: true };
  await repo.json("new", "tax", "-p", model.play("brief", [{ tool: "Agent", input }, { text: "Done." }]));
  await until("the subagent's second request", () => model.requests.length === 4);
  await until("the session to rest", async () => (await repo.json("session", "list"))[0].state === "idle");
  const working = { status: "working", agent_state: "working" };
  expect(await repo.json("show", "tax")).toMatchObject(working);
  // A later turn that ends with no Stop hook changes nothing of that.
  await repo.json("send", "tax", model.play("cut", [shellStep("claude", "sleep 600")]));
  await lab.shows(ROW, "sleep 600");
  await lab.press(ROW, "Escape");
  await until("its end", async () => (await repo.json("read", "tax", "--all"))[1]?.outcome === "interrupted");
  expect(await repo.json("show", "tax")).toMatchObject(working);
  for (const command of [["sync"], ["rm", "--close"]])
    expect(await repo.wt(...command, "tax")).toMatchObject({ code: 3, stderr: expect.stringContaining("is working") });
  await repo.json("stop", "tax");
  // The scripted model counts 10 tokens in and 5 out for each request that it answers.
  const { usage } = await repo.json("show", "tax");
  expect(usage).toMatchObject({ input_tokens: 40, output_tokens: 20 });
  await repo.json("agent", "start", "critic", "--runtime", "codex");
  // A job counts whether or not its answer is any good.
  await repo.wt("agent", "ask", "critic", "Why?", "--task", "tax");
  const { input_tokens, output_tokens } = await repo.json("job", "show", "job-1");
  expect(input_tokens).toBeGreaterThan(0);
  expect(await repo.ok(["wt", "show", "tax"])).toContain(
    `${usage.input_tokens + input_tokens} tokens in, ${usage.output_tokens + output_tokens} out, $${usage.cost_usd.toFixed(2)}`,
  );
});
