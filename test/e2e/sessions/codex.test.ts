// The real Codex, with the plugin installed.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { signalProcess } from "../../../src/platform/process.ts";
import { installAgents } from "../../support/agents.ts";
import { Lab, until } from "../../support/lab.ts";

const patchOf = (path) => `*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\n`;
const inCode = (tool, input) => ({ tool: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}))` });
const CODE_MODE = { call: inCode, wt: (tool, input = {}) => inCode(`mcp__wt__${tool}`, input) };
const DIRECT = {
  call: (tool, input) => ({ tool, input }),
  wt: (tool, input = {}) => ({ tool, namespace: "mcp__wt", input }),
};

async function setUp(lab, codexModel, files) {
  const repo = await lab.repo("dev's shop", files);
  const model = installAgents(lab, { trusted: [repo], codexModel });
  // Codex passes on to its MCP servers only the variables that they name.
  lab.env.WT_HOME = lab.file("state");
  await lab.ok(["wt", "plugin", "install", "codex", "--trust-hooks"]);
  const codex = async (...args) => {
    const { code, stdout, stderr } = await repo.run(["codex", "exec", ...args]);
    expect(code, stderr).toBe(0);
    return stdout + stderr;
  };
  return { repo, model, codex };
}

test("in code mode a session enters, writes, delegates, resumes, exits and is warned", async () => {
  await using lab = new Lab();
  const { call, wt } = CODE_MODE;
  const shell = (cmd) => call("exec_command", { cmd, login: false });
  const { repo, model, codex } = await setUp(lab, "gpt-6.2-sol", { ".gitignore": ".worktrees/\n" });
  const task = repo.at(".worktrees/fix");
  const seen = {};
  const helper = model.play("helper", [wt("ExitWorktree"), shell("touch by-subagent.txt")]);
  const team = (tool, input) => ({ tool, namespace: "collaboration", input });
  await codex(
    model.play("enter", [
      wt("EnterWorktree", { name: "fix" }),
      shell("touch by-shell.txt"),
      call("apply_patch", patchOf("patched.txt")),
      team("spawn_agent", { task_name: "helper", message: helper, fork_turns: "none" }),
      team("wait_agent", {}),
      async () => {
        await until("the subagent", () => task.exists("by-subagent.txt"));
        seen.removal = await repo.wt("rm", "fix", "--force");
        seen.tasks = await repo.json("list");
        return wt("EnterWorktree", { name: "other" });
      },
    ]),
  );
  expect(await task.git("status", "--short")).toBe("?? by-shell.txt\n?? by-subagent.txt\n?? patched.txt");
  expect(seen.removal).toMatchObject({ code: 3, stderr: expect.stringContaining("codex session") });
  expect(seen.tasks).toMatchObject([{ name: "fix", agent: "codex", agent_state: "working" }]);
  expect(model.saw("helper")).toContain("A subagent works where its parent does");
  expect(model.saw("enter")).toContain("Leave it with ExitWorktree first");
  expect(model.saw("enter")).toContain("wt-tasks");

  const [{ id, state }] = await repo.json("session", "list", "--all");
  expect(state).toBe("exited");
  const steps = [
    shell("touch resumed.txt"),
    wt("ExitWorktree"),
    shell("touch root.txt"),
    wt("EnterWorktree", { path: task.path }),
  ];
  expect(await codex("resume", id, model.play("resume", steps))).not.toContain("is gone");
  expect(task.exists("resumed.txt")).toBe(true);
  expect(await repo.git("status", "--short")).toBe("?? root.txt");

  rmSync(task.path, { recursive: true });
  await codex("resume", id, model.play("gone", [shell("touch fallen-back.txt")]));
  expect(model.saw("gone")).toContain(`${task.path} is gone`);
  expect(repo.exists("fallen-back.txt")).toBe(true);
  expect(lab.exists("state/logs/hook.log")).toBe(false);
});

test("in direct mode every kind of call follows, and the sandbox still holds", async () => {
  await using lab = new Lab();
  const { call, wt } = DIRECT;
  const shell = (cmd, more = {}) => call("exec_command", { cmd, login: false, ...more });
  const { repo, model, codex } = await setUp(lab, "gpt-5.5", { "src/a.txt": "old\n" });
  const task = repo.at(".worktrees/fix");
  await codex(
    model.play("direct", [
      wt("EnterWorktree", { name: "fix" }),
      () => {
        expect([repo.exists(".gitignore"), repo.exists(".worktrees")]).toEqual([false, false]);
        repo.write(".git/info/exclude", ".worktrees\n");
        return wt("EnterWorktree", { name: "fix" });
      },
      shell("touch in-workdir.txt", { workdir: "src" }),
      shell("true & touch after-background.txt"),
      shell(`apply_patch <<'EOF'\n${patchOf("heredoc.txt")}EOF`),
      call(
        "apply_patch",
        "*** Begin Patch\n*** Update File: src/a.txt\n*** Move to: src/b.txt\n@@\n-old\n+new\n*** End Patch",
      ),
      call("apply_patch", patchOf(repo.file("absolute.txt"))),
      shell(`touch ${lab.file("outside.txt")}`),
    ]),
  );
  expect(model.saw("direct")).toContain("add the line .worktrees/ to .gitignore");
  expect((await task.git("status", "--short")).split("\n")).toEqual([
    " D src/a.txt",
    "?? after-background.txt",
    "?? heredoc.txt",
    "?? src/b.txt",
    "?? src/in-workdir.txt",
  ]);
  expect(await repo.git("status", "--short")).toBe("?? absolute.txt");
  expect(lab.exists("outside.txt")).toBe(false);
});

test("at a terminal it asks about .gitignore, still asks for approval, and shows the warning", async () => {
  await using lab = new Lab();
  const { call, wt } = CODE_MODE;
  const { repo, model } = await setUp(lab, "gpt-6.2-sol", { ".gitignore": "dist\r\n\r\n" });
  const task = repo.at(".worktrees/fix");
  const prompt = model.play("ask", [
    wt("EnterWorktree", { name: "fix" }),
    call("exec_command", {
      cmd: "touch approved.txt",
      sandbox_permissions: "require_escalated",
      justification: "May I?",
    }),
    () => {
      expect(task.exists("approved.txt")).toBe(true);
      rmSync(task.path, { recursive: true });
      return call("exec_command", { cmd: "touch leaked.txt" });
    },
    { text: "all over" },
  ]);
  await repo.ok([
    "tmux",
    "new-session",
    "-d",
    "-s",
    "row",
    "-n",
    "mine",
    "-x",
    "200",
    "-y",
    "60",
    "codex",
    "--no-daemon",
    prompt,
  ]);
  const row = () => lab.tmux("display-message", "-p", "-t", "row", "#{window_name} #{@wt_state}");
  const shows = (text) => lab.shows("row", text);

  await shows("git does not ignore yet");
  expect(await repo.json("session", "list")).toMatchObject([{ state: "waiting", task: null }]);
  await lab.tmux("send-keys", "-t", "row", "Enter");
  await shows("May I?");
  expect(repo.read(".gitignore")).toBe("dist\r\n\r\n.worktrees/\r\n");
  expect([await row(), task.exists("approved.txt")]).toEqual(["fix waiting", false]);
  await lab.tmux("send-keys", "-t", "row", "Enter");
  await shows("all over");
  await shows(`${task.path} is gone`);
  await until("the row to follow", async () => (await row()) === "mine idle");
  expect(repo.exists("leaked.txt")).toBe(false);
});

test("it cannot move away from under a subagent", async () => {
  await using lab = new Lab();
  const { call, wt } = CODE_MODE;
  const { repo, model, codex } = await setUp(lab, "gpt-6.2-sol", { ".gitignore": ".worktrees/\n" });
  const team = (tool, input) => ({ tool, namespace: "collaboration", input });
  const refused = Promise.withResolvers();
  const helper = model.play("helper", [() => refused.promise.then(() => call("exec_command", { cmd: "touch late" }))]);
  await codex(
    model.play("parent", [
      wt("EnterWorktree", { name: "fix" }),
      team("spawn_agent", { task_name: "helper", message: helper, fork_turns: "none" }),
      () => until("the subagent", () => model.saw("helper") !== "[]").then(() => wt("ExitWorktree")),
      () => {
        refused.resolve();
        return team("wait_agent", {});
      },
      wt("ExitWorktree"),
    ]),
  );
  expect(model.saw("parent")).toContain("1 subagent at work");
  expect([repo.exists(".worktrees/fix/late"), repo.exists("late")]).toEqual([true, false]);
  expect(await repo.json("session", "list", "--all")).toMatchObject([{ binding: null }]);
});

test("sessions on Codex's shared server do not label the first window", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUp(lab, "gpt-6.2-sol", { ".gitignore": ".worktrees/\n" });
  lab.defer(async () => {
    await lab.run(["codex", "app-server", "daemon", "stop"]);
    // That leaves its updater running.
    const updater = ".codex/app-server-daemon/daemon-updater.pid";
    if (lab.home.exists(updater)) signalProcess(JSON.parse(lab.home.read(updater)).pid, "SIGTERM");
  });
  for (const name of ["one", "two"]) {
    const prompt = model.play(name, [CODE_MODE.wt("EnterWorktree", { name }), { text: "all over" }]);
    await repo.ok(["tmux", "new-session", "-d", "-s", name, "-n", "mine", "codex", prompt]);
    await until(
      () => lab.screen(name),
      async () => (await lab.screen(name)).includes("all over"),
    );
  }
  expect(await lab.tmux("list-windows", "-a", "-F", "#{window_name}#{@wt_state}")).toBe("mine\nmine");
  expect(await repo.wt("rm", "two")).toMatchObject({ code: 3, stderr: expect.stringContaining("window closes") });
});
