// The real Claude Code and the real Codex, as two members in real tmux.
import { expect, test } from "bun:test";
import { shellLine } from "../../../src/platform/shell-quote.ts";
import { installAgents } from "../../support/agents.ts";
import { Lab, until } from "../../support/lab.ts";
import { API, FILES, mail, topologyFile, WEB } from "./fixtures.ts";

const bash = (command: string) => ({ tool: "Bash", input: { command } });
const write = (file_path: string) => ({ tool: "Write", input: { file_path, content: "text\n" } });
const inCodex = (tool: string, input: unknown) => ({
  tool: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});
const sandboxed = (cmd: string) => inCodex("exec_command", { cmd, login: false, yield_time_ms: 30_000 });
const patch = (path: string) =>
  inCodex("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\n`);

test("a denied member mails the owner, who answers mid-turn; both hand off", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", {
    ...FILES,
    "AGENTS.md": "Rule for Codex.\n",
    "CLAUDE.md": "Rule for Claude.\n",
  });
  const model = installAgents(lab, { trusted: [repo], codexModel: "gpt-6.2-sol" });
  lab.settings({ agent_args: { claude: ["--permission-mode=acceptEdits", "--allowedTools=Bash"] } });
  const screens = async () =>
    (await Promise.all(["agent-web", "agent-api", "_watch"].map((name) => lab.screen(`crew:${name}`)))).join("\n");
  const waitFor = <T>(check: () => T | Promise<T>) => until(screens, check);
  const asked = Promise.withResolvers<void>();
  const answered = Promise.withResolvers<void>();
  const commitAndHandOff = "git add -A && git commit -qm Work && wt handoff --send";

  const webPlay = model.play("web", [
    write(repo.file(".worktrees/agent-web/api/cart.ts")),
    async () => {
      await waitFor(() => model.saw("api") !== "[]");
      return bash("wt mail send --to agent-api --topic 'Need a cart' 'Please add api/cart.ts'");
    },
    async () => {
      asked.resolve();
      await answered.promise;
      return { text: "Waiting for the answer." };
    },
    // Only the Stop hook can have brought it this far.
    bash("wt mail read"),
    write(repo.file(".worktrees/agent-web/web/cart.ts")),
    bash(commitAndHandOff),
  ]);
  const apiPlay = model.play("api", [
    async () => {
      await asked.promise;
      return patch("api/cart.ts");
    },
    (body) =>
      sandboxed(
        `wt mail read && wt mail reply ${/(\w{8}) from agent-web/.exec(JSON.stringify(body))?.[1]} 'It is there' && wt mail done --all`,
      ),
    () => {
      answered.resolve();
      return patch("web/stray.ts");
    },
    inCodex("mcp__wt__ProposeMemory", { topic: "Cart", body: "The cart is in api/cart.ts" }),
    sandboxed("wt list --json | grep agent_state"),
    sandboxed(commitAndHandOff),
  ]);
  // In Codex's sandbox this throws when its output is a socket.
  const speaks = shellLine([process.execPath, "-e", "process.stdout.write(String(6 * 7) + ' tests')"]);
  const agents = [
    { ...WEB, role: webPlay, runtime: "claude", verification: ["test -f web/cart.ts"] },
    { ...API, role: apiPlay, runtime: "codex", verification: ["test -f api/cart.ts", speaks] },
  ];
  const tmux = { session: "crew", notify_mode: "codex-prompt", coordinator_command: "cat" };
  const { stderr } = await repo.wt("team", "init", "--yes", "--topology", topologyFile(lab, { agents, tmux }));
  expect(stderr).toMatch(/not be held to their scopes.*wt plugin install codex/);
  await lab.ok(["wt", "plugin", "install", "--trust-hooks"]);
  await repo.json("team", "up");

  const bothIdle = async () => {
    const status = await repo.json("team", "status");
    return (
      status.coordinator.unread_mail === 2 &&
      status.worktrees.every(({ agent_state }) => agent_state === "idle") &&
      status
    );
  };
  await waitFor(() => model.saw("web").includes("PASSED") && model.saw("api").includes("PASSED"));
  const status = await waitFor(bothIdle);
  const advice = {
    merge_recommendation: "review commits: merge or cherry-pick",
    scope_violations: [],
    unread_mail: 0,
    dirty: false,
  };
  expect(status.worktrees).toMatchObject([
    { ...advice, changed_files: ["web/cart.ts"] },
    { ...advice, changed_files: ["api/cart.ts"] },
  ]);
  for (const text of [
    "Rule for Claude.",
    "# You are agent-web",
    "It belongs to agent-api",
    "Before you stop",
    "It is there",
  ]) {
    expect(model.saw("web")).toContain(text);
  }
  for (const text of ["Rule for Codex.", "# You are agent-api", "Team mail", "It belongs to agent-web"])
    expect(model.saw("api")).toContain(text);
  // The sandbox hides the agents' processes, which must not make them look dead.
  expect(model.saw("api")).toMatch(/agent_state\W+working/);
  expect(model.saw("api")).not.toMatch(/agent_state\W+exited|FAILED/);
  expect(model.saw("api")).toContain("42 tests");
  expect((await repo.json("memory", "read")).proposals).toMatchObject([{ from: "agent-api", topic: "Cart" }]);

  // Idle agents are woken by keys, but never over a draft or a dialog.
  const watcherSaid = (text: string) => waitFor(async () => (await lab.screen("crew:_watch")).includes(text));
  await lab.tmux("send-keys", "-t", "crew:agent-api", "-l", "half a thought");
  await waitFor(async () => (await lab.screen("crew:agent-api")).includes("half a thought"));
  await mail(repo, "agent-api", model.play("wake", [sandboxed("wt mail done --all")]));
  await watcherSaid("agent-api waits: something is typed");
  await lab.tmux("send-keys", "-t", "crew:agent-api", "C-u");
  await mail(repo, "agent-web", model.play("ask", [write(lab.file("outside.txt"))]));
  await waitFor(async () => (await lab.screen("crew:agent-web")).includes("Do you want"));
  const held = await mail(repo, "agent-web", "During the dialog");
  await watcherSaid("agent-web waits: its agent is waiting");
  await waitFor(() => model.saw("wake").includes("1 message done"));
  expect(model.saw("wake")).not.toContain("half a thought");
  expect(await repo.json("mail", "list")).toContainEqual(held);
  expect(lab.exists("outside.txt")).toBe(false);

  await repo.git("merge", "--no-edit", "feat/agent-web", "feat/agent-api");
  await waitFor(async () => (await repo.json("team", "close", "--dry-run"))[1].reason === null);
  expect(await repo.json("team", "close")).toMatchObject([
    { removed: false, reason: expect.stringContaining("in use") },
    { removed: true },
  ]);
});
