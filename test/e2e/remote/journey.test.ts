import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../../src/platform/version.ts";
import { TOOLS } from "../../../src/setup/layout.ts";
import { installAgents } from "../../support/agents.ts";
import { DIST, Lab, until } from "../../support/lab.ts";
import { Vm } from "../../support/sshd.ts";
import { AWKWARD, cloneOnto, sessionsOf } from "./fixtures.ts";

test("a bare VM is installed, and its agent outlives a cut connection and a reboot", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const vm = new Vm(lab);
  const there = await cloneOnto(vm, repo);
  const model = installAgents(vm, { trusted: [there] });
  // The agent and its key are the user's own, and only a login shell knows of them.
  const { ANTHROPIC_API_KEY: key, PATH } = vm.env;
  delete vm.env.ANTHROPIC_API_KEY;
  await vm.ok(["sh", "-c", "mkdir home/agents && mv bin/claude home/agents && rm bin/codex bin/kimi"]);
  vm.home.write(".profile", `PATH=${PATH}:$HOME/agents\nexport ANTHROPIC_API_KEY=${key}\n`);
  vm.home.write(
    ".config/coppice/config.jsonc",
    '{ "agent_args": { "claude": ["--permission-mode=acceptEdits", "--allowedTools=Bash"] } }',
  );
  await vm.start();
  await vm.register("vm");
  expect((await lab.run(["ssh", "vm", "command -v node || command -v bun || command -v claude"])).stdout).toBe("");

  await lab.tmux(
    "new-session",
    "-d",
    "-s",
    "person",
    `wt -H vm install --json >${lab.file("installed")}; echo code $?; sh`,
  );
  await lab.shows("person", "code 0");
  await lab.tmux("kill-session", "-t", "person");
  expect(JSON.parse(lab.read("installed"))).toMatchObject({ version: VERSION, problems: [] });
  expect(vm.home.read(".config/coppice/config.jsonc")).toContain('"host": "vm"');
  expect(readdirSync(vm.home.path).filter((name) => name.startsWith(".coppice-install"))).toEqual([]);
  for (const tool of TOOLS) await lab.ok(["cmp", join(DIST, tool), vm.home.file(".local/bin", tool)]);
  expect((await lab.wt("-H", "vm", "doctor")).code).toBe(0);

  const held = Promise.withResolvers<void>();
  const commit = { tool: "Bash", input: { command: "echo done > work.txt && git add -A && git commit -qm Work" } };
  const brief = `${AWKWARD}${model.play("work", [() => held.promise.then(() => commit), { text: "All finished" }])}`;
  const row = "=wt-shop-fix@vm:";
  expect(await repo.json("-H", "vm", "new", "fix", "-p", brief)).toMatchObject({ row: { id: "wt-shop-fix@vm" } });
  await until(
    () => lab.screen(row),
    () => model.requests.some(({ play }) => play === "work"),
  );
  await lab.shows(row, "PLAY:work");
  const pane = () => vm.tmux("list-panes", "-a", "-F", "#{session_name} #{pane_pid}");
  const before = await pane();

  // The laptop sleeps: the agent finishes with nobody connected, and the row finds its own way back.
  await vm.stop();
  await lab.shows(row, "Lost vm");
  held.resolve();
  await vm.shows("=wt-shop-fix:", "All finished");
  await vm.start();
  await lab.shows(row, "All finished");

  expect(await lab.json("-H", "vm", "update")).toMatchObject({ version: VERSION, changes: [], problems: [] });
  await vm.dropConnections();
  await lab.tmux("kill-session", "-t", row);
  await repo.json("-H", "vm", "attach", "fix");
  await lab.shows(row, "All finished");
  expect(await pane()).toBe(before);
  expect(await repo.wt("-H", "vm", "rm", "fix", "--force")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("in use"),
  });

  const agentEnds = () =>
    until("the agent to end", async () => !(await repo.wt("-H", "vm", "rm", "fix")).stderr.includes("in use"));
  await vm.stop();
  await lab.shows(row, "Lost vm");
  await vm.tmux("kill-server");
  await until(
    "the agent to end",
    async () => !(await there.run([vm.home.file(".local/bin/wt"), "rm", "fix"])).stderr.includes("in use"),
  );
  await vm.start();
  await repo.json("-H", "vm", "attach", "fix");
  await lab.shows(row, "All finished");
  expect(await pane()).not.toBe(before);
  expect(model.requests.filter(({ play, index }) => play === "work" && index === 0)).toHaveLength(1);

  await repo.json(
    "-H",
    "vm",
    "attach",
    "fix",
    "--restart-agent",
    "--reattach",
    "-p",
    model.play("next", [{ text: "Next done" }]),
  );
  await lab.shows(row, "Next done");
  await vm.tmux("kill-window", "-t", "=wt-shop-fix:");
  await agentEnds();

  expect(await repo.json("-H", "vm", "fetch", "fix")).toMatchObject({ name: "fix", ahead: 1, outcome: "created" });
  expect(repo.read(".worktrees/fix/work.txt")).toBe("done\n");
  await repo.json("-H", "vm", "rm", "fix");
  expect([await repo.json("-H", "vm", "list"), await sessionsOf(vm), await sessionsOf(lab)]).toEqual([[], [], []]);
});
