// A row has the environment of whoever opened it, and stays open, whatever tmux's state and options.
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { parseEnvironment } from "../../../src/remote/login.ts";
import { withoutCaller } from "../../../src/runtimes/caller.ts";
import { installAgents } from "../../support/agents.ts";
import { Cmux } from "../../support/cmux/app.ts";
import { Lab, until } from "../../support/lab.ts";

const record = (file: string) => `(echo coppice-environment; env -0) > ${file}.part && mv ${file}.part ${file}`;

async function recorded(lab: Lab, name: string) {
  await until(`the environment of ${name}`, () => lab.exists(name));
  return Object.fromEntries(parseEnvironment(lab.read(name))!);
}

/** A repository, and a `claude` that only records its environment, under its task's name. */
function setUp(lab: Lab, name?: string) {
  lab.bin.write("claude", `#!/bin/sh\n${record(`${lab.path}/"$WT_NAME"`)}\nexec cat\n`, 0o755);
  return lab.repo(name);
}

const SECRET = `s3cret 'a' "b" $(touch ran) \\ #{pid};\nlast line;`;
const AGENTS_OWN = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "parent", GIT_EDITOR: "true", WT_JOB_ID: "job-1" };
const among = (env: object, names: object) => Object.keys(names).filter((name) => name in env);

test("the agent has the caller's variables and not an older server's, and no list of processes shows them", async () => {
  await using lab = new Lab();
  const repo = await setUp(lab);
  const older = { CLAUDE_CONFIG_DIR: "/other-account", OLD_TOKEN: "old", API_KEY: "old" };
  await lab.ok(["tmux", "new-session", "-d", "-s", "older", "cat"], { env: older });
  const env = {
    API_KEY: SECRET,
    WT_TOKEN: SECRET,
    BIG: "x".repeat(60_000),
    GIT_EDITOR: "true",
    UID: "7",
    TERM: "vt52",
  };
  await repo.ok(["wt", "new", "fix"], { env });

  const { TERM, TMUX_PANE, ...got } = await recorded(lab, "fix");
  expect(got).toMatchObject({ API_KEY: SECRET, WT_TOKEN: SECRET, BIG: env.BIG, GIT_EDITOR: "true" });
  expect(among(got, older)).toEqual(["API_KEY"]);
  expect(`${TERM} ${TMUX_PANE}`).toMatch(/^(tmux|screen)\S* %1$/);
  const startedWith = await lab.tmux("list-panes", "-a", "-F", "#{pane_start_command}");
  const elsewhere = [
    await lab.ok(["ps", "-Aww", "-o", "args="]),
    startedWith,
    await lab.tmux("show-messages").catch(String),
  ];
  expect(elsewhere.join()).not.toContain("s3cret");
  expect(readdirSync(lab.home.file(".local/state/coppice/rows"))).toEqual([]);

  await lab.tmux("new-window", "-d", "-t", "=wt-shop-fix:", record(lab.file("later")));
  expect((await recorded(lab, "later")).CLAUDE_CONFIG_DIR).toBeUndefined();

  // An agent that is started again has the environment of whoever does that.
  await lab.tmux("send-keys", "-t", TMUX_PANE!, "C-d");
  await lab.tmux("send-keys", "-t", TMUX_PANE!, `${record(lab.file("shell"))}; rm ${lab.file("fix")}`, "Enter");
  expect((await recorded(lab, "shell")).API_KEY).toBe(SECRET);
  await until("the first record to go", () => !lab.exists("fix"));
  await repo.ok(["wt", "attach", "fix", "--json"], { env: { API_KEY: "second" } });
  expect((await recorded(lab, "fix")).API_KEY).toBe("second");
});

test("a calling agent's variables reach neither the row, nor the server, nor the daemon", async () => {
  await using lab = new Lab();
  const repo = await setUp(lab);
  const own = { ...AGENTS_OWN, WT_PROCESS_TREE: "mark", CMUX_SURFACE_ID: "its row" };
  const env = { ...own, WT_NAME: "parent", CLAUDE_CODE_OAUTH_TOKEN: "dummy" };
  await repo.ok(["wt", "new", "fix"], { env });
  const agent = await recorded(lab, "fix");
  expect(agent).toMatchObject({ WT_NAME: "fix", CLAUDE_CODE_OAUTH_TOKEN: "dummy" });
  expect(among(agent, own)).toEqual([]);
  expect(await lab.tmux("show-environment", "-g")).not.toMatch(/parent|CLAUDECODE|GIT_EDITOR|WT_/);

  lab.defer(() => lab.wt("daemon", "stop"));
  const { pid } = JSON.parse(await repo.ok(["wt", "daemon", "start", "--json"], { env }));
  const daemon = await lab.ok(["ps", process.platform === "linux" ? "eww" : "-Eww", "-p", String(pid)]);
  expect(daemon).toContain("CLAUDE_CODE_OAUTH_TOKEN=dummy");
  expect(daemon).not.toMatch(/parent|CLAUDECODE|GIT_EDITOR|WT_JOB|WT_PROCESS/);

  await repo.task("here");
  await repo.ok(["wt", "run", "here"], { env });
  expect(among(await recorded(lab, "here"), AGENTS_OWN)).toEqual([]);
});

test("all that the real CLIs add to a command's environment is known to be theirs", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: [lab, repo] });
  const calls = {
    claude: [["--allowedTools=Bash", "-p"], (command) => ({ tool: "Bash", input: { command } })],
    codex: [["exec", "-s", "workspace-write"], (cmd) => ({ tool: "exec_command", input: { cmd, login: false } })],
    kimi: [["-p"], (command) => ({ tool: "Bash", input: { command } })],
  } as const;
  for (const [cli, [flags, call]] of Object.entries(calls)) {
    await repo.ok([cli, ...flags, model.play(cli, [call(record(cli))])]);
    const given = await recorded(lab, `shop/${cli}`);
    const left = Object.entries({ ...given, ...withoutCaller(given) }).filter(
      ([name, value]) => value !== undefined && value !== lab.env[name],
    );
    // A shell sets these by itself.
    expect(left.filter(([name]) => !/^(SHELL|SHLVL|LOGNAME|PWD|OLDPWD|PATH|_)$/.test(name))).toEqual([]);
    expect(withoutCaller(given).PATH).toStartWith(lab.env.PATH!);
  }
});

test("a row stays under options and a shell that would end it, and one that tmux closes is not called open", async () => {
  await using lab = new Lab();
  const repo = await setUp(lab);
  const options = ["-g destroy-unattached on", "-s exit-unattached on", "-g remain-on-exit on", "-g base-index 5"];
  lab.home.write(".tmux.conf", options.map((option) => `set ${option}\n`).join(""));
  for (const [name, SHELL] of Object.entries({ a: "/bin/false", b: "/no/such/shell" })) {
    expect((await repo.run(["wt", "new", name, "-a", "none"], { env: { SHELL } })).stderr).toContain("row is open");
    await lab.tmux("send-keys", "-t", `=wt-shop-${name}:`, "echo still $((1 + 1))", "Enter");
    await lab.shows(`=wt-shop-${name}:`, "still 2");
  }
  await lab.tmux("send-keys", "-t", "=wt-shop-a:", "exit", "Enter");
  await until("the row to end with its shell", async () => (await lab.tmux("ls", "-F", "#S")) === "wt-shop-b");

  await lab.tmux("set-hook", "-g", "after-new-session", "kill-session");
  const { code, stderr } = await repo.wt("new", "c", "-a", "none");
  expect([code, stderr]).toEqual([0, expect.stringContaining("The task has no row")]);
  expect(stderr).not.toContain("row is open");
  expect(readdirSync(lab.home.file(".local/state/coppice/rows"))).toEqual([]);
});

test("a row that would end with Codex's sandbox is not called open", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("fix", "-a", "none");
  const model = installAgents(lab, { trusted: [repo] });
  const input = { cmd: "wt attach fix; tmux list-sessions", login: false, yield_time_ms: 30_000 };
  const roomy = ["-s", "workspace-write", "-c", "sandbox_workspace_write.network_access=true", "--add-dir", lab.path];
  await repo.ok(["codex", "exec", ...roomy, model.play("attach", [{ tool: "exec_command", input }])]);
  // Seatbelt leaves a server running.
  expect(model.saw()).toContain(process.platform === "linux" ? "would end with the command" : "wt-shop-fix");
});

test("a row is found again whatever its path holds", async () => {
  await using lab = new Lab();
  const repo = await setUp(lab, "a $x \\$y ${z} @24 #[b] #{c} é;");
  const { row, path } = await repo.json("new", "fix");
  expect((await recorded(lab, "fix")).PWD).toBe(path);
  expect((await repo.json("attach", "fix")).row).toEqual(row);
  expect(await lab.tmux("list-sessions", "-F", "#S")).toBe(row.id);

  // With no agent, whose pane would lead to it, only its path does.
  const idle = await repo.json("new", "idle", "-a", "none");
  expect((await repo.json("attach", "idle")).row).toEqual(idle.row);
});

test("in cmux the agent has the caller's variables, and its own row's address", async () => {
  await using lab = new Lab();
  const repo = await setUp(lab);
  new Cmux(lab);
  const { row } = JSON.parse(
    await repo.ok(["wt", "new", "fix", "--json"], { env: { ...AGENTS_OWN, API_KEY: SECRET } }),
  );
  const agent = await recorded(lab, "fix");
  expect(agent).toMatchObject({ API_KEY: SECRET, CMUX_WORKSPACE_ID: row.id });
  expect(among(agent, AGENTS_OWN)).toEqual([]);
});
