// The rules of binding, through `wt hook`, `wt mcp` and `wt session` with no agent CLI.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { payload, sendHook, shellCall } from "../../support/hooks.ts";
import { DIST, Lab } from "../../support/lab.ts";

const STATE = ".local/state/coppice";
const IGNORING = { ".gitignore": ".worktrees/\n", "src/a.txt": "" };

async function connect(place, name, answers = []) {
  const client = new Client({ name, version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: answers.shift(), content: {} }));
  await client.connect(
    new StdioClientTransport({ command: `${DIST}/wt`, args: ["mcp"], cwd: place.path, env: place.lab.env }),
  );
  place.lab.defer(() => client.close());
  return client;
}

const rewritten = async (place, fields = shellCall("pwd")) =>
  (await sendHook(place, "codex", "PreToolUse", fields))?.hookSpecificOutput.updatedInput;

test("the MCP tools keep to the rules of entry", async () => {
  await using lab = new Lab();
  const [repo, stranger] = [await lab.repo(), await lab.repo("other")];
  await repo.git("worktree", "add", "-q", "../Spike One", "-b", "spike");
  const client = await connect(repo, "codex-mcp-client", ["decline", "accept"]);
  const call = async (name, input = {}, threadId = "s1") => {
    const { content, isError } = await client.callTool({
      name,
      arguments: input,
      _meta: { sessionId: "s1", threadId },
    });
    return isError ? content[0].text : JSON.parse(content[0].text);
  };

  for (const [input, cause] of [
    [{ name: "a", path: repo.path }, "Both"],
    [{ name: "feat/x" }, "cannot name a task"],
    [{ path: "../Spike One" }, "relative"],
    [{ path: (await stranger.task("theirs")).path }, "not a linked worktree"],
    [{ branch: "x" }, "not a known key"],
    [{ name: "fix" }, "does not ignore"],
  ]) {
    expect(await call("EnterWorktree", input)).toContain(cause);
  }
  expect(await call("EnterWorktree", { name: "fix" }, "child")).toContain("subagent");
  expect(await call("ExitWorktree")).toMatchObject({ active_directory: repo.path, previous_slug: null });
  expect(await call("EnterWorktree", { name: null, path: lab.file("Spike One") })).toMatchObject({
    slug: "Spike One",
    branch: "spike",
    state: "reused",
    remarks: [expect.stringContaining("wt plugin doctor")],
  });
  expect(await call("ExitWorktree")).toMatchObject({ previous_branch: "spike" });
  expect(repo.exists(".gitignore")).toBe(false);

  const [first, second] = await Promise.all(["fix", "other"].map((name) => call("EnterWorktree", { name })));
  expect([first.state, second]).toEqual(["created", expect.stringContaining("ExitWorktree first")]);
  expect(await call("EnterWorktree", { name: "fix" })).toMatchObject({ state: "reused" });
  expect(await repo.git("status", "--short")).toBe("?? .gitignore");

  const { tools } = await (await connect(repo, "claude-code")).listTools();
  expect(tools.map(({ name }) => name)).not.toContain("EnterWorktree");
});

test("wt session moves a Codex session, and the hook maps only its own checkout", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", IGNORING);
  const other = await repo.task("other");
  expect(await rewritten(repo)).toBeUndefined();
  expect(await repo.json("session", "show", "s")).toMatchObject({ binding: null, state: "working", pid: process.pid });

  const task = repo.at((await repo.json("session", "enter", "fix", "-s", "s1")).active_directory);
  expect((await sendHook(repo, "codex", "UserPromptSubmit")).hookSpecificOutput.additionalContext).toContain(task.path);
  expect(await sendHook(repo, "codex", "UserPromptSubmit")).toBeNull();
  expect(await rewritten(repo.at("src"))).toEqual({ command: `cd ${task.path}/src && pwd` });
  expect(await rewritten(repo, { tool_name: "view_image", tool_input: { path: "a.png" } })).toEqual({
    path: task.file("a.png"),
  });
  const long = "x".repeat(2_000_000);
  expect((await rewritten(repo, shellCall(long))).command.length).toBeGreaterThan(long.length);
  for (const elsewhere of [task, other, lab]) expect(await rewritten(elsewhere)).toBeUndefined();
  expect(await sendHook(repo, "codex", "PermissionRequest", shellCall("pwd"))).toBeNull();

  const statusLine = (place, session_id) =>
    place.ok(["wt", "statusline"], { input: JSON.stringify({ session_id, cwd: place.path }) });
  expect([await statusLine(repo, "s1"), await statusLine(repo, "new"), await statusLine(lab, "new")]).toEqual([
    "fix · wt/fix",
    "",
    "",
  ]);

  const env = { CODEX_SESSION_ID: "s1", CODEX_THREAD_ID: "child" };
  expect((await repo.run(["wt", "session", "exit"], { env })).stderr).toContain("subagent");
  await repo.ok(["wt", "session", "exit"], { env: { ...env, CODEX_THREAD_ID: "s1" } });
  expect(await rewritten(repo)).toBeUndefined();
  expect((await repo.wt("rm", "fix")).code).toBe(0);

  for (const [runtime, cause] of [
    ["claude", "Only Claude Code"],
    ["kimi", "where it was started"],
    ["codex", "started in the task"],
  ]) {
    await sendHook(other, runtime, "SessionStart", { session_id: runtime });
    expect(await repo.wt("session", "exit", "-s", runtime)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
});

test("subagents that start and stop together are all counted, and a lost one blocks only until the next prompt", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", IGNORING);
  await repo.task("fix");
  const send = (event, ids) => Promise.all(ids.map((agent_id) => sendHook(repo, "codex", event, { agent_id })));
  const enter = () => repo.wt("session", "enter", "--path", ".worktrees/fix", "-s", "s1");
  await sendHook(repo, "codex", "UserPromptSubmit");
  await send("SubagentStart", ["a", "b", "c", "d"]);
  await send("SubagentStop", ["a", "b"]);
  expect(await enter()).toMatchObject({ code: 1, stderr: expect.stringContaining("2 subagents") });
  await sendHook(repo, "codex", "UserPromptSubmit");
  expect((await enter()).code).toBe(0);
});

test("the common path starts no child", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", IGNORING);
  const task = await repo.task("fix", "--allow", "src/");
  // Every program that a hook can start is found on PATH, where these come first and leave a mark.
  const spies = lab.at("spies");
  for (const name of ["git", "tmux", "cmux"])
    spies.write(name, `#!/bin/sh\necho ${name} >> ${lab.file("ran")}\n`, 0o755);
  const env = { PATH: `${spies.path}:${lab.env.PATH}`, TMUX_PANE: "%1" };
  const call = (command) => sendHook(repo, "codex", "PreToolUse", shellCall(command), env);
  await call("pwd");
  await repo.json("session", "enter", "fix", "-s", "s1");
  await call("pwd");
  expect(lab.read("ran")).toContain("tmux");
  lab.write("ran", "");
  for (const command of ["pwd", "echo x > src/a"]) {
    expect((await call(command)).hookSpecificOutput.updatedInput.command).toContain(task.path);
  }
  expect(lab.read("ran")).toBe("");
});

test("bad input and a bad database are logged, and never fail the turn", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", IGNORING);
  const send = (input) => repo.run(["wt", "hook", "codex"], { input });
  const log = () => lab.home.read(`${STATE}/logs/hook.log`).trim().split("\n");
  const silent = { code: 0, stdout: "", stderr: "" };
  const inputs = [
    "",
    "{",
    "null",
    "[]",
    new Uint8Array([255, 254]),
    payload(repo, "Novel"),
    payload(repo, "Stop", { cwd: 7 }),
  ];
  for (const input of [...inputs, payload(repo, "Stop", { padding: "x".repeat(17 << 20) })])
    expect(await send(input)).toEqual(silent);
  expect(log()).toHaveLength(inputs.length + 1);
  expect(log().at(-1)).toContain("16 MiB");
  expect(await send(`\uFEFF${payload(repo, "Stop")}\r\n`)).toEqual(silent);

  await repo.json("session", "enter", "fix", "-s", "s1");
  const holder = new Database(lab.home.file(STATE, "coppice.db"));
  holder.run("BEGIN IMMEDIATE");
  expect((await rewritten(repo)).command).toContain(".worktrees/fix");
  expect(log().at(-1)).toContain("locked");
  holder.close();

  for (const part of ["", "-wal", "-shm"]) lab.home.write(`${STATE}/coppice.db${part}`, "rubbish".repeat(999));
  expect(await send(payload(repo, "PreToolUse", shellCall("pwd")))).toEqual(silent);
  expect(log().at(-1)).toContain("not a database");
  expect((await sendHook(repo, "codex", "UserPromptSubmit")).systemMessage).toContain("wt doctor");
});

test("a hook's event is not lost to a writer that stalls", async () => {
  await using lab = new Lab();
  const task = await (await lab.repo()).task("fix");
  await sendHook(task, "claude", "SessionStart");
  using holder = new Database(lab.home.file(STATE, "coppice.db"));
  holder.run("BEGIN IMMEDIATE");
  const asking = sendHook(task, "claude", "PermissionRequest", shellCall("make"));
  await Bun.sleep(2000);
  holder.run("COMMIT");
  await asking;
  expect(await task.json("show")).toMatchObject({ status: "waiting", permission: { text: "Bash: make" } });
});

test("the live list puts waiting agents first, and a window gets its own look back", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [alpha, omega] = [await repo.task("alpha"), await repo.task("omega")];
  await repo.ok(["tmux", "new-session", "-d", "-s", "live", "wt", "list", "--watch"]);
  // tmux 3.2a ignores the size that new-session is given.
  await lab.tmux("resize-window", "-t", "live", "-x", "140");
  const shows = (pattern) => lab.shows("live", pattern);
  const format = () => lab.tmux("display-message", "-p", "-t", "live", "#{window-status-format}");
  const original = await format();
  const inPane = { TMUX_PANE: await lab.tmux("display-message", "-p", "-t", "live", "#{pane_id}") };

  await sendHook(alpha, "claude", "UserPromptSubmit", { session_id: "a" }, { ...inPane, WT_JOB_ID: "7" });
  await shows(/alpha +working.*\nomega +idle/);
  expect(await format()).toBe(original);
  for (const event of ["UserPromptSubmit", "PermissionRequest"]) await sendHook(omega, "claude", event, {}, inPane);
  await shows(/omega +waiting.*\nalpha +working/);
  expect(await format()).toBe(`${original} (waiting)`);
  expect(await repo.json("show", "omega")).toMatchObject({ agent_state: "waiting" });
  await sendHook(omega, "claude", "SessionEnd", {}, inPane);
  await shows(/alpha +working.*\nomega +idle.* exited/);
  expect(await format()).toBe(original);
});
