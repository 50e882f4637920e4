// The same commands in cmux, on a host, and for an agent that was started by hand.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { installAgents } from "../../support/agents.ts";
import { Cmux } from "../../support/cmux/app.ts";
import { Lab, requireProgram, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { AGENTS, reasonIs, setUpSteering, shellStep } from "../../support/steering.ts";
import { shopOnVm } from "../remote/fixtures.ts";

test.each(orJust(AGENTS, 0))("%s is steered in a cmux row", async (agent) => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  const cmux = new Cmux(lab);
  await repo.task("tax", "-a", agent);
  await repo.json(
    "send",
    "tax",
    `Two\nlines ${model.play("ask", [shellStep(agent, `touch ${lab.file("made")}`, true)])}`,
  );
  await reasonIs(repo, "tax", /asks to use Bash: touch/);
  await repo.json("answer", "tax", "yes");
  await reasonIs(repo, "tax", /has finished/);
  expect(lab.exists("made")).toBe(true);

  const [row] = cmux.rows("tax");
  cmux.type(row!.id, "my draft");
  await cmux.shows(row!.id, "my draft");
  expect(await repo.ok(["wt", "read", "tax", "--screen"])).toContain("my draft");
  expect(await repo.wt("rm", "tax", "--close")).toMatchObject({ code: 3, stderr: expect.stringContaining("typed") });
  // cmux refuses this caller, but not the `wt run` that is in the row.
  const text = model.play("next", [{ text: "Next." }]);
  const waiting = repo.run(["wt", "send", "tax", text, "--wait"], { env: cmux.outside });
  // Codex takes it through its own queue, with the draft still there.
  await (agent === "codex" ? waiting : reasonIs(repo, "tax", /held: something is typed/));
  expect(cmux.screen(row!.id)).toContain("my draft");
  cmux.type(row!.id, "\x15");
  expect(await waiting).toMatchObject({ code: 0, stdout: "Next.\n" });
  expect(model.saw("next")).not.toContain("my draft");

  await repo.json("stop", "tax");
  await cmux.shows(row!.id, /[$#]\s*$/);
  expect(await repo.json("resume", "tax")).toMatchObject({ tasks: [{ agent: "started", row: { id: row!.id } }] });
  await cmux.shows(row!.id, /Next\..*for shortcuts/s);
  await repo.json("rm", "tax", "--close");
  expect(cmux.rows("tax")).toEqual([]);
});

test("an agent on a host is steered through -H", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const model = installAgents(vm, { trusted: [there] });
  vm.settings({ agent_args: { claude: ["--permission-mode=default"] }, landing: { close: true } });
  const variables = Object.entries(vm.env).filter(([name]) => /^(PATH|CLAUDE|ANTHROPIC)/.test(name));
  vm.home.write(".profile", variables.map(([name, value]) => `export ${name}=${value}\n`).join(""));
  await vm.ok(["wt", "plugin", "install", "claude"]);
  const onVm = (...words: string[]) => repo.json("-H", "vm", ...words);
  await there.task("tax", "-a", "claude");

  const input = `It's "$HOME"\n${model.play("ask", [shellStep("claude", `touch ${vm.file("made")}`), { text: "Made." }])}`;
  const waiting = repo.run(["wt", "-H", "vm", "send", "tax", "-", "--wait"], { input });
  await until("the request", async () => (await onVm("list"))[0].permission);
  expect(await onVm("answer", "tax", "yes")).toMatchObject({ decision: "yes" });
  expect(await waiting).toMatchObject({ code: 0, stdout: "Made.\n" });
  expect(await onVm("read", "tax")).toMatchObject({ prompt: input, answer: "Made." });
  await vm.shows("=wt-shop-tax:", "Made.");
  expect((await onVm("read", "tax", "--screen")).screen).toContain("Made.");
  expect(await onVm("stop", "tax")).toMatchObject({ stopped: true });
  expect(await onVm("resume", "tax")).toMatchObject({ tasks: [{ agent: "started" }] });
  expect(await onVm("rm", "tax")).toMatchObject({ name: "tax", host: "vm" });
});

test.each(orJust(AGENTS, 1))("%s that was started by hand is steered, and then resumed in a row", async (agent) => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  const task = await repo.task("tax", "-a", "none");
  const flag = agent === "codex" ? "--no-daemon" : "--permission-mode=default";
  const terminal = (...words: string[]) => lab.tmux("-L", "own", ...words);
  await terminal("new-session", "-d", "-c", task.path, agent, flag, model.play("mine", [{ text: "By hand." }]));
  lab.defer(() => lab.run(["tmux", "-L", "own", "kill-server"]));
  await reasonIs(repo, "tax", /has finished/);
  const ask = (name: string) => repo.ok(["wt", "send", "tax", model.play(name, [{ text: name }]), "--wait"]);
  expect(await ask("there")).toBe("there");
  await until("the message on its screen", async () => (await terminal("capture-pane", "-p")).includes("PLAY:there"));

  expect(await repo.json("stop", "tax")).toMatchObject({ stopped: true });
  expect(await ask("resumed")).toBe("resumed");
  expect(model.saw("resumed")).toContain("By hand.");
});

test.each(orJust(["load-buffer", "paste-buffer", "send-keys"], 1))(
  "a courier that is killed after tmux %s doubles nothing",
  async (step) => {
    await using lab = new Lab();
    const { repo, model } = await setUpSteering(lab);
    const task = await repo.task("tax");
    await lab.tmux("new-session", "-d", "-c", task.path, "claude", "--permission-mode=default", "Stand by");
    await reasonIs(repo, "tax", /has finished/);
    rmSync(lab.bin.file("tmux"));
    const once = `case " $* " in *" ${step} "*) mkdir ${lab.file("killed")} && kill -9 $PPID;; esac`;
    lab.bin.write("tmux", `#!/bin/sh\n${requireProgram("tmux")} "$@"; code=$?\n${once}\nexit $code\n`, 0o755);
    expect(await repo.ok(["wt", "send", "tax", model.play("one", [{ text: "Once." }]), "--wait"])).toBe("Once.");
    expect(await repo.ok(["wt", "send", "tax", model.play("two", [{ text: "Next." }]), "--wait"])).toBe("Next.");
    expect(lab.exists("killed")).toBe(true);
    expect(model.saw("two").match(/PLAY:one/g)).toHaveLength(1);
  },
);
