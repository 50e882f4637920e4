// The real Claude Code, with the plugin installed.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { installAgents } from "../../support/agents.ts";
import { Lab, until } from "../../support/lab.ts";

const bash = (command) => ({ tool: "Bash", input: { command } });
const write = (file_path) => ({ tool: "Write", input: { file_path, content: "text\n" } });
const enter = (input) => ({ tool: "EnterWorktree", input });
const exit = (input = { action: "keep" }) => ({ tool: "ExitWorktree", input });

async function setUp(lab, files) {
  const repo = await lab.repo("dev's shop", files);
  const model = installAgents(lab, { trusted: [repo] });
  await lab.ok(["wt", "plugin", "install", "claude"]);
  const claude = (prompt, ...flags) =>
    repo.ok([
      ...["claude", "-p", prompt, "--permission-mode=acceptEdits", "--output-format=stream-json", "--verbose"],
      ...["--allowedTools=Bash,ExitWorktree", ...flags],
    ]);
  return { repo, model, claude };
}

test("a session enters, writes, delegates, resumes, exits and is warned of a deleted worktree", async () => {
  await using lab = new Lab();
  const { repo, model, claude } = await setUp(lab, { ".gitignore": ".worktrees/\n" });
  await repo.git("switch", "-qc", "topic");
  const head = await repo.commit({ "topic.txt": "" });
  const task = repo.at(".worktrees/fix");
  const id = crypto.randomUUID();
  const seen = {};
  const helper = model.play("helper", [exit(), bash("touch by-subagent.txt")]);
  await claude(
    model.play("enter", [
      enter({ name: "fix" }),
      write("written.txt"),
      enter({ name: "other" }),
      {
        tool: "Agent",
        input: { description: "d", prompt: helper, subagent_type: "general-purpose", run_in_background: false },
      },
      async () => {
        seen.removal = await repo.wt("rm", "fix", "--force");
        seen.tasks = await repo.json("list");
        return bash("wt session show --json > shown.json");
      },
    ]),
    `--session-id=${id}`,
  );
  expect(await task.git("status", "--short")).toBe("?? by-subagent.txt\n?? shown.json\n?? written.txt");
  expect(await task.git("rev-parse", "HEAD")).toBe(head);
  expect(seen.removal).toMatchObject({ code: 3, stderr: expect.stringContaining(`claude session ${id}`) });
  expect(seen.tasks).toMatchObject([{ name: "fix", branch: "wt/fix", agent_state: "working" }]);
  expect(JSON.parse(task.read("shown.json"))).toMatchObject({ id, task: "fix", binding: "entered" });
  expect(model.saw("enter")).toMatch(/already in (the|a) worktree/i);
  expect(model.saw("enter")).toContain("wt-tasks");
  expect(await repo.json("list")).toMatchObject([{ name: "fix", agent_state: "exited" }]);

  const resumed = await claude(
    model.play("resume", [
      write("resumed.txt"),
      async () => {
        seen.removal = await repo.wt("rm", "fix", "--force");
        return exit();
      },
      bash("wt session show --json > ../at-root.json"),
      enter({ path: task.path }),
      write("by-path.txt"),
    ]),
    `--resume=${id}`,
  );
  expect(resumed).not.toContain("is gone");
  expect(seen.removal.code).toBe(3);
  expect([task.exists("resumed.txt"), task.exists("by-path.txt")]).toEqual([true, true]);
  expect(JSON.parse(lab.read("at-root.json"))).toMatchObject({ binding: null, active_directory: repo.path });
  expect(await repo.git("status", "--short")).toBe("");

  rmSync(task.path, { recursive: true });
  const warned = await claude(model.play("gone", [write("at-root.txt")]), `--resume=${id}`);
  for (const text of [warned, model.saw("gone")]) expect(text).toContain(`${task.path} is gone`);
  expect(repo.exists("at-root.txt")).toBe(true);
  expect(lab.home.exists(".local/state/coppice/logs/hook.log")).toBe(false);
});

test("with no one to ask nothing is made; Claude's own removal can be undone", async () => {
  await using lab = new Lab();
  const { repo, model, claude } = await setUp(lab);
  await claude(
    model.play("remove", [
      enter({ name: "fix" }),
      () => {
        expect([repo.exists(".gitignore"), repo.exists(".worktrees")]).toEqual([false, false]);
        repo.write(".gitignore", "/.worktrees\n");
        return enter({ name: "fix" });
      },
      write("draft.txt"),
      exit({ action: "remove", discard_changes: true }),
    ]),
  );
  expect(model.saw("remove")).toContain("add the line .worktrees/ to .gitignore");
  expect(await repo.json("list")).toEqual([]);
  await repo.json("restore", "fix");
  expect(repo.read(".worktrees/fix/draft.txt")).toBe("text\n");
});

test("at a terminal it asks about .gitignore, and the row and status line follow", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUp(lab);
  const settings = JSON.stringify({ statusLine: { type: "command", command: "wt statusline" } });
  const prompt = model.play("ask", [enter({ name: "fix" })]);
  await repo.ok([
    "tmux",
    "new-session",
    "-d",
    "-s",
    "row",
    "-n",
    "mine",
    "-x",
    "160",
    "claude",
    "--permission-mode=default",
    `--settings=${settings}`,
    prompt,
  ]);
  const row = () => lab.tmux("display-message", "-p", "-t", "row", "#{window_name} #{@wt_state}");
  const shows = (text) => lab.shows("row", text);

  await shows("git does not ignore yet");
  await until("the row to wait", async () => (await row()) === "mine waiting");
  expect(repo.exists(".gitignore")).toBe(false);
  await until("consent to count", async () => {
    if ((await lab.screen("row")).includes("git does not ignore yet")) await lab.press("row", "Enter");
    return (await row()) === "fix idle";
  });
  await shows("fix · wt/fix");
  expect(await repo.git("status", "--short")).toBe("?? .gitignore");
  expect(repo.read(".gitignore")).toBe(".worktrees/\n");

  // A crash sends no hook, and must not hold the task.
  const [{ pid }] = await repo.json("session", "list");
  process.kill(pid, "SIGKILL");
  await until("the session to count as exited", async () => (await repo.json("session", "list")).length === 0);
  await until("the removal to succeed", async () => (await repo.wt("rm", "fix")).code === 0);
});

test("a prompt that is dismissed with Esc leaves it idle, though no hook says so", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUp(lab);
  lab.settings({ agent_args: { claude: ["--permission-mode=default"] } });
  const { row } = await repo.json("new", "fix", "-p", model.play("brief", [bash("touch a")]));
  const state = async () => (await repo.json("list"))[0].agent_state;
  await until("a hook to report the prompt", async () => (await repo.json("list"))[0].permission);
  expect(await state()).toBe("waiting");
  await until(
    () => lab.screen(row.id),
    async () => {
      // A key too many opens Claude's own menu, which is a dialog too.
      if (/esc to cancel/i.test(await lab.screen(row.id))) await lab.press(row.id, "Escape");
      return (await state()) === "idle";
    },
  );
  expect(repo.exists(".worktrees/fix/a")).toBe(false);
});

test("after /clear, wt run resumes the new session", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUp(lab);
  lab.settings({ agent_args: { claude: ["--permission-mode=default"] } });
  const { row } = await repo.json("new", "fix", "-p", model.play("brief", [{ text: "first answer" }]));
  const open = (what, check) => until(what, async () => (await repo.json("session", "list")).find(check));
  const shows = (text) => lab.shows(row.id, text);

  await shows("first answer");
  const first = await open("the turn to end", ({ state }) => state === "idle");
  expect(first).toMatchObject({ task: "fix", binding: "launched" });
  await lab.tmux("send-keys", "-t", row.id, "-l", "/clear");
  await shows("/clear");
  await lab.tmux("send-keys", "-t", row.id, "Enter");
  const second = await open("a new session", ({ id }) => id !== first.id);
  await until(
    "its transcript",
    () => [...new Bun.Glob(`*/${second.id}.jsonl`).scanSync(lab.home.file(".claude/projects"))].length,
  );
  process.kill(second.pid, "SIGTERM");
  await until("the task to be free", async () => (await repo.json("session", "list")).length === 0);

  rmSync(lab.bin.file("claude"));
  lab.link("claude", "/bin/echo");
  expect(await until("wt run", async () => (await repo.wt("run", "fix")).stdout)).toContain(`--resume=${second.id}`);
});

test("it cannot move away from under a subagent in the background", async () => {
  await using lab = new Lab();
  const { repo, model, claude } = await setUp(lab, { ".gitignore": ".worktrees/\n" });
  const refused = Promise.withResolvers();
  const prompt = model.play("helper", [() => refused.promise.then(() => bash("touch late"))]);
  await claude(
    model.play("parent", [
      enter({ name: "fix" }),
      { tool: "Agent", input: { description: "d", prompt, subagent_type: "general-purpose", run_in_background: true } },
      () => until("the subagent", () => model.saw("helper") !== "[]").then(() => exit()),
      async () => {
        refused.resolve();
        await until("the subagent's file", () => repo.exists(".worktrees/fix/late") || repo.exists("late"));
        return { text: "over" };
      },
    ]),
  );
  expect(model.saw("parent")).toContain("1 subagent at work");
  expect([repo.exists(".worktrees/fix/late"), repo.exists("late")]).toEqual([true, false]);
});
