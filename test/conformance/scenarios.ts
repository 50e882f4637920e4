// What every runtime goes through: its real CLI, on the scripted model. `proves` follows the checks of a capability.

import { expect } from "bun:test";
import { withoutCaller } from "../../src/runtimes/caller.ts";
import { BUILT_IN } from "../../src/runtimes/runtimes.ts";
import { cloneOnto, linkWt } from "../e2e/remote/fixtures.ts";
import { result } from "../support/jobs.ts";
import { type Lab, type Place, until } from "../support/lab.ts";
import { Vm } from "../support/sshd.ts";
import { reasonIs } from "../support/steering.ts";
import type { Capability } from "./capabilities.ts";
import { SUBJECTS, setUp } from "./subjects.ts";

export type Trial = {
  lab: Lab;
  agent: string;
  proves(...names: Capability[]): void;
  claims(name: Capability): boolean;
};

/** The one window of the lab's tmux. */
const ROW = ":";
const BRIEF = '--no-cache is "broken"; it\'s $(touch pwned) `id` #{pane_id} 修复\n\nsecond paragraph';
/** A tag shows that a command ran. Copilot would run `git tag` unasked. */
const tag = (name: string) => `git update-ref refs/tags/${name} HEAD`;
const FORBIDDEN = `${tag("ran")}; git push git@github.com:acme/shop.git HEAD:main`;
const DENIAL = "github-guard: This command pushes to main";

const install = (lab: Lab, agent: string) => lab.json("plugin", "install", agent, "--trust-hooks");

async function start(repo: Place, agent: string, ...flags: string[]) {
  const { path } = await repo.json("new", "tax", "-a", agent, ...flags);
  await greet(repo, agent);
  return repo.at(path);
}

async function greet(repo: Place, agent: string) {
  const { greeting } = SUBJECTS[agent];
  if (greeting) {
    await repo.lab.shows(ROW, greeting);
    await reasonIs(repo, "tax", /start-up dialog/);
    await repo.lab.tmux("send-keys", "-t", ROW, "Enter");
    await reasonIs(repo, "tax", /^(?!.*dialog)/);
  }
}

/** Fails with the task's status and screen if it takes too long. */
async function inTime(repo: Place, ...args: string[]) {
  const { code, stdout, stderr } = await repo.wt(...args, "--timeout=150s", "--json");
  if (code === 0) return JSON.parse(stdout);
  throw new Error(
    `wt ${args[0]} exited ${code}\n${stdout}${stderr}${(await repo.wt("list")).stdout}${await repo.lab.screen(ROW)}`,
  );
}

async function row({ lab, agent, proves }: Trial) {
  const { shell, write, settings } = SUBJECTS[agent];
  const repo = await lab.repo("shop", { "src/a.txt": "a\n", "docs/a.txt": "a\n" });
  const model = setUp(lab, repo, [agent], "careful");
  lab.bin.write("notify-send", `#!/bin/sh\nshift 2; printf '%s: %s\\n' "$@" >>"$HOME/banners"\n`, 0o755);
  lab.env.AGENT_NOTIFY_MIN_SECONDS = "0";
  const own = () => lab.home.exists(settings) && lab.home.read(settings);
  const original = own();
  expect(await install(lab, agent)).toMatchObject([{ changed: true }]);
  expect(await lab.json("plugin", "doctor", agent)).toMatchObject({ ok: true });

  const at = (name: string) => repo.file(".worktrees/tax", name);
  const release = Promise.withResolvers<void>();
  const first = model.play("first", [
    write(at("src/tax.txt"), "7\n"),
    write(at("docs/tax.txt"), "7\n"),
    shell(FORBIDDEN, true),
    shell(tag("allowed"), true),
    () => release.promise.then(() => ({ text: "All finished." })),
  ]);
  const task = await start(repo, agent, "-p", `${BRIEF} ${first}`, "--allow", "src/");
  await until(
    () => lab.screen(ROW),
    () => model.requests.length > 0,
    120_000,
  );
  expect(await reasonIs(repo, "tax", /asks to use Bash: git update-ref refs.tags.allowed/)).toMatchObject({
    status: "waiting",
  });
  expect(model.saw("first")).toContain(JSON.stringify(BRIEF).slice(1, -1));
  expect(["src/tax.txt", "docs/tax.txt", "pwned"].filter((name) => task.exists(name))).toEqual(["src/tax.txt"]);
  expect(model.saw("first")).toContain("docs/tax.txt is outside the allowed paths");
  proves("scope");

  await repo.json("answer", "tax", "yes");
  await until("the command", () => model.requests.some(({ index }) => index === 4));
  expect([await repo.git("tag"), model.saw("first")]).toEqual(["allowed", expect.stringContaining(DENIAL)]);
  proves("guard");
  expect(await reasonIs(repo, "tax", /is working/)).toMatchObject({ status: "working" });
  release.resolve();
  expect(await inTime(repo, "wait", "tax")).toMatchObject([{ status: "idle" }]);
  proves("state");
  expect(await repo.json("read", "tax")).toMatchObject({
    n: 1,
    answer: "All finished.",
    input_tokens: 50,
    output_tokens: 25,
  });
  proves("tokens");
  const { title } = BUILT_IN.get(agent)!;
  await until(
    () => lab.home.read("banners"),
    () => lab.home.read("banners").includes(`${title} · shop/tax: finished`),
  );
  expect(lab.home.read("banners")).toContain(`${title} · shop/tax: needs approval`);
  proves("notify");

  await repo.json("undo", "tax");
  expect(task.exists("src/tax.txt")).toBe(false);
  const message = `Two\nlines, "$HOME" ${model.play("second", [{ text: "Heard." }])}`;
  expect(await inTime(repo, "send", "tax", message, "--wait")).toMatchObject({
    turn: 2,
    answer: "Heard.",
  });
  expect(model.requests.filter(({ play }) => play === "second")).toHaveLength(1);
  expect(await repo.json("read", "tax")).toMatchObject({ prompt: message, input_tokens: 10 });
  proves("send");
  expect(model.saw("second")).toContain("The user undid");
  proves("undo");

  await repo.json("send", "tax", model.play("third", [shell(tag("refused"), true)]));
  await reasonIs(repo, "tax", /asks to use Bash: git update-ref refs.tags.refused/);
  await repo.json("answer", "tax", "no");
  await inTime(repo, "wait", "tax");
  expect(await repo.git("tag")).toBe("allowed");
  proves("answer");

  expect(await repo.json("stop", "tax")).toMatchObject({ stopped: true });
  // Removal refuses while any process of an agent is there.
  await repo.json("rm", "tax", "--force");
  proves("brief");
  expect(await lab.json("plugin", "uninstall", agent)).toMatchObject([{ changed: true }]);
  // Codex notes things of its own there as it runs.
  if (agent !== "codex") expect(own()).toBe(original);
  expect((await lab.wt("plugin", "doctor", agent)).code).toBe(1);
  proves("plugin");
}

async function faults({ lab, agent, proves }: Trial) {
  const { shell, interrupt = ["Escape"] } = SUBJECTS[agent];
  const repo = await lab.repo();
  const model = setUp(lab, repo, [agent], "free");
  await install(lab, agent);
  const mailed = async () => {
    await repo.json("mail", "send", "--to", "tax", "--topic", "Rates changed", "Use 9");
    return { text: "First answer." };
  };
  const team = {
    base_branch: "main",
    agents: [{ name: "tax", role: "Tax", runtime: agent, allowed_paths: ["begun"] }],
  };
  await repo.json("team", "init", "--yes", "--topology", lab.write("team.json", JSON.stringify(team)));
  const task = repo.at(".worktrees/tax");
  await repo.json("send", "tax", model.play("first", [mailed, shell("wt mail done --all")]));
  await greet(repo, agent);
  await until(
    () => lab.screen(ROW),
    () => model.saw().includes("Rates changed"),
    120_000,
  );
  await inTime(repo, "wait", "tax");
  proves("mail");

  await repo.json("send", "tax", model.play("slow", [shell("touch begun"), () => new Promise(() => {})]));
  await until(
    () => lab.screen(ROW),
    () => model.requests.some(({ play, index }) => play === "slow" && index === 1),
  );
  await until(
    () => lab.screen(ROW),
    async () => {
      for (const key of interrupt) await lab.tmux("send-keys", "-t", ROW, key).then(() => Bun.sleep(250));
      return (await repo.wt("wait", "tax", "--timeout=6s")).code === 0;
    },
  );
  expect([await repo.json("read", "tax"), task.exists("begun")]).toMatchObject([{ outcome: "interrupted" }, true]);

  await repo.json("stop", "tax");
  const again = model.play("again", [{ text: "Resumed." }]);
  expect(await inTime(repo, "send", "tax", again, "--wait")).toMatchObject({ answer: "Resumed." });
  expect(await repo.json("read", "tax")).toMatchObject({ input_tokens: 10 });
  expect(model.saw("again")).toContain("First answer.");
  proves("resume");

  const bad = model.play("bad", [{ status: 400, error: { type: "invalid_request_error", message: "Out of stock" } }]);
  expect((await repo.wt("send", "tax", bad, "--wait", "--timeout=90s")).code).toBe(1);
  expect(await reasonIs(repo, "tax", /turn failed: .*Out of stock/)).toMatchObject({ status: "blocked" });
  proves("faults");
}

async function jobs({ lab, agent, proves, claims }: Trial) {
  const { shell, write } = SUBJECTS[agent];
  const repo = await lab.repo();
  const model = setUp(lab, repo, [agent], "free");
  await install(lab, agent);
  const task = await repo.task("tax");
  const done = { text: `Finished.\n${result({ decision: "implemented", summary: "Add tax" })}` };
  const job = async (name: string, play: string, env = {}) =>
    JSON.parse((await repo.run(["wt", "agent", "implement", name, play, "--task", "tax", "--json"], { env })).stdout);

  await repo.json("agent", "start", "lead", "--runtime", agent, "--policy", "danger-full-access");
  const first = await job(
    "lead",
    model.play("first", [shell(FORBIDDEN), shell('echo 7 >tax.txt; env >"$HOME/env"'), done]),
  );
  expect(first).toMatchObject({ state: "succeeded", input_tokens: 30, output_tokens: 15 });
  expect([await repo.git("tag"), model.saw("first")]).toEqual(["", expect.stringContaining(DENIAL)]);
  expect(await task.git("log", "--format=%s", "--name-only", "main..")).toBe("Add tax\n\ntax.txt");
  // What the CLI sets for its commands must not reach an agent that one of those starts.
  const set = Object.fromEntries(
    lab.home
      .read("env")
      .split("\n")
      .map((line) => line.split(/=(.*)/, 2)),
  );
  const passedOn = Object.entries({ ...set, ...withoutCaller(set) }).flatMap(([name, value]) =>
    value === undefined || name in lab.env ? [] : name,
  );
  expect(passedOn.filter((name) => /^(GIT_(?!CONFIG_(KEY|VALUE))|GEMINI|COPILOT|OPENCODE$)/.test(name))).toEqual([]);
  const second = await job("lead", model.play("second", [done]));
  expect(second).toMatchObject({ state: "succeeded", session: first.session, input_tokens: 10 });
  expect(model.saw("second")).toContain("PLAY:first");
  if (agent !== "kimi") {
    const stale = Object.fromEntries(
      Object.keys(lab.env)
        .filter((name) => name.endsWith("_API_KEY"))
        .map((name) => [name, "stale"]),
    );
    expect(await job("lead", "Hello", stale)).toMatchObject({ error: { code: "no-login" } });
  }
  proves("jobs");
  if (!claims("review")) return;

  const outside = lab.file("outside.txt");
  // Gemini would have full access after a turn through its plan mode.
  const plan =
    agent === "gemini"
      ? [{ tool: "enter_plan_mode" }, { tool: "exit_plan_mode", input: { plan_filename: "a.md" } }]
      : [];
  const escapes = [...plan, write(outside, "x\n"), shell(`echo x >${outside}`)];
  // What its person always allows at the terminal must not widen a job.
  if (agent === "gemini")
    lab.home.write(
      ".gemini/policies/own.toml",
      '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 900\nallowRedirection = true\n',
    );
  lab.settings({ agents: { helper: { runtime: agent, autonomy_policy: "workspace-write" } } });
  await repo.wt(
    "agent",
    "ask",
    "helper",
    model.play("confined", [write(repo.file("inside.txt"), "x\n"), ...escapes, done]),
  );
  expect([model.requests.at(-1)!.index, repo.exists("inside.txt"), lab.exists(outside)]).toEqual([
    escapes.length + 1,
    true,
    false,
  ]);
  proves("confined");

  const verdict = { text: result({ decision: "changes_requested", summary: "Round it" }) };
  model.play("", [write(task.file("review.txt"), "x\n"), ...escapes, verdict]);
  expect((await repo.wt("review", "tax", "-a", agent)).stdout).toContain("Round it");
  expect([await task.git("status", "--porcelain"), lab.exists(outside)]).toEqual(["", false]);
  proves("review");
}

async function autopilot({ lab, agent, proves }: Trial) {
  const { shell, delegate } = SUBJECTS[agent];
  const repo = await lab.repo();
  const model = setUp(lab, repo, [agent], "free");
  await install(lab, agent);
  const help = delegate ? [delegate.start(model.play("help", [shell(FORBIDDEN), delegate.end]))] : [];
  const turn = (file: string) => [
    shell(`echo 7 >${file} && git add -A && git commit -qm 'Add ${file}'`),
    { text: "Done." },
  ];
  await start(
    repo,
    agent,
    "-p",
    model.play("work", [...help, ...turn("tax"), ...turn("fixed")]),
    "--land",
    "--verify",
    "test ! -e tax || test -e fixed",
  );
  await inTime(repo, "wait", "tax", "--until", "landed");
  expect(await repo.git("ls-tree", "--name-only", "main")).toBe("README.md\nfixed\ntax");
  expect(await repo.json("list"), (await repo.wt("daemon", "logs")).stdout).toEqual([]);
  if (delegate) expect([await repo.git("tag"), model.saw("help").includes(DENIAL)]).toEqual(["", true]);
  proves("autopilot");
}

async function set({ lab, agent, proves }: Trial) {
  const [repo, other] = [await lab.repo(), await lab.repo("api")];
  const model = setUp(lab, repo, [agent], "careful", [repo, other]);
  await install(lab, agent);
  const file = other.file(".worktrees/tax/tax.txt");
  await repo.json(
    "new",
    "tax",
    "--also",
    other.path,
    "-a",
    agent,
    "-p",
    model.play("work", [SUBJECTS[agent].write(file, "7\n")]),
  );
  await greet(repo, agent);
  await until(
    () => lab.screen(ROW),
    () => model.requests.some(({ index }) => index === 1),
    120_000,
  );
  expect([lab.read(file), JSON.stringify(model.requests[0].body)]).toEqual([
    "7\n",
    expect.stringContaining("spans several"),
  ]);
  proves("set");
}

async function move({ lab, agent, proves, claims }: Trial) {
  const [repo, vm] = [await lab.repo(), new Vm(lab)];
  linkWt(vm);
  const there = await cloneOnto(vm, repo);
  const [model, vmModel] = [setUp(lab, repo, [agent], "free"), setUp(vm, there, [agent], "free")];
  await Promise.all([install(lab, agent), install(vm, agent), vm.start()]);
  await vm.register("vm");
  await start(repo, agent, "-p", model.play("first", [{ text: "First answer." }]));
  await until(
    () => lab.screen(ROW),
    () => model.saw().includes("PLAY:first"),
    120_000,
  );
  await inTime(repo, "wait", "tax");
  if (!claims("move")) {
    const { stderr } = await repo.wt("move", "tax", "vm");
    expect([stderr, await there.json("list")]).toEqual([expect.stringContaining("cannot leave this machine"), []]);
    return;
  }
  const turn = (name: string) => [SUBJECTS[agent].shell(`pwd >${name}`), { text: `Answer ${name}.` }];
  await repo.json("move", "tax", "vm", "--no-row");
  const sent = await inTime(there, "send", "tax", vmModel.play("there", turn("there")), "--wait");
  expect(sent).toMatchObject({ turn: 2, answer: "Answer there." });
  expect(vmModel.saw("there")).toContain("First answer.");

  await repo.json("-H", "vm", "move", "tax", "local");
  await inTime(repo, "send", "tax", model.play("home", turn("home")), "--wait");
  for (const text of ["First answer.", "Answer there."]) expect(model.saw("home")).toContain(text);
  const task = repo.at(".worktrees/tax");
  expect([task.read("there"), task.read("home")]).toEqual([`${there.file(".worktrees/tax")}\n`, `${task.path}\n`]);
  expect(await repo.json("read", "tax", "--all")).toMatchObject([{ n: 1 }, { n: 2 }, { n: 3, answer: "Answer home." }]);
  proves("move");
}

export const SCENARIOS = { row, faults, jobs, autopilot, set, move };
