import { expect, test } from "bun:test";
import { installAgents, typeLine } from "../../support/agents.ts";
import { contentsOf } from "../../support/contents.ts";
import { Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";

const AWKWARD = '--no-cache is "broken"; it\'s $(touch pwned) `id` #{pane_id} \\n 修复;\n\nsecond paragraph';
const COMMIT = 'git add -A && git commit -qm "Work on port $WT_PORT" && echo staged > staged.txt && git add staged.txt';

const AGENTS = {
  claude: {
    args: "--permission-mode acceptEdits --allowedTools 'Bash' --model old",
    steps: (path) => [
      { tool: "Write", input: { file_path: `${path}/work.txt`, content: "edited\n" } },
      { tool: "Bash", input: { command: COMMIT } },
    ],
  },
  codex: {
    args: "-s workspace-write -a never",
    steps: () => [
      {
        tool: "exec",
        input: `await tools.apply_patch(${JSON.stringify("*** Begin Patch\n*** Add File: work.txt\n+edited\n*** End Patch")})`,
      },
      { tool: "exec", input: `text(await tools.exec_command({cmd: ${JSON.stringify(COMMIT)}}))` },
    ],
  },
};

test.each(orJust(["claude", "codex"], 1))(
  "%s commits in its row, resumes, and its work survives removal",
  async (agent) => {
    await using lab = new Lab();
    const repo = await lab.repo("my $shop's #1");
    const task = repo.at(".worktrees/work");
    const row = "=wt-my--shop-s--1-work:";
    const model = installAgents(lab, { trusted: [repo], codexModel: "gpt-6.2-sol" });
    lab.env.WT_AGENT_ARGS = AGENTS[agent].args;
    const brief = `${AWKWARD} ${model.play("work", [...AGENTS[agent].steps(task.path), { text: "All finished" }])}`;
    const modelName = agent === "claude" ? "claude-chosen" : "gpt-6.2-sol";

    const { port } = await repo.json("new", "work", "-a", agent, "-m", modelName, "-p", brief);
    await until(
      () => lab.screen(row),
      async () => (await lab.screen(row)).includes("All finished"),
    );
    expect(model.saw("work")).toContain(JSON.stringify(brief).slice(1, -1));
    expect(model.requests.at(-1)!.body.model).toBe(modelName);
    expect(await repo.git("log", "-1", "--format=%s", "wt/work")).toBe(`Work on port ${port}`);
    expect(await repo.json("list")).toMatchObject([{ name: "work", ahead: 1, dirty: 1, merged: "no" }]);
    expect([await repo.git("status", "--porcelain"), task.exists("pwned")]).toEqual(["", false]);
    expect(await repo.wt("rm", "work", "--force")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`in use by ${agent}`),
    });
    expect((await repo.wt("run", "work")).code).toBe(3);

    const agentGone = () =>
      until("the agent to end", async () => !(await repo.wt("rm", "work")).stderr.includes("in use"));
    await typeLine(lab, row, "/exit");
    await agentGone();
    const before = await contentsOf(task);
    expect((await repo.wt("rm", "work")).code).toBe(3);
    await repo.json("rm", "work", "--force");
    expect(await lab.screen(row)).toBe("");
    await repo.json("restore", "work");
    expect(await contentsOf(task)).toEqual(before);

    await repo.json("attach", "work");
    await until(
      () => lab.screen(row),
      async () => (await lab.screen(row)).includes("All finished"),
    );
    await typeLine(lab, row, model.play("again", []));
    await until(
      () => lab.screen(row),
      () => model.requests.some(({ play }) => play === "again"),
    );
    expect(model.saw("again").split("second paragraph")).toHaveLength(2);
    await lab.tmux("kill-session", "-t", row);
    await agentGone();
  },
);

test("a brief too large for an argument reaches the agent whole, by a file", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: [repo] });
  const brief = `${"A long line of the brief.\n".repeat(20_000)}\0The end.`;
  await repo.ok(["wt", "new", "big", "--prompt-file", "-"], { input: brief });
  await until(
    () => lab.screen("wt-shop-big"),
    () => model.requests.length > 0,
  );
  const file = /Your brief is in the file (\S+)\. /.exec(model.saw())![1]!;
  expect(lab.read(file)).toBe(brief);
});

test("kimi is given its brief only after the person has answered its dialog, and resumes", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: [repo] });
  const row = "=wt-shop-work:";
  const shows = (text) => lab.shows(row, text);
  const brief = `/login ${AWKWARD} ${model.play("work", [{ text: "All finished" }])}`;
  await repo.json("new", "work", "-a", "kimi", "-p", brief);
  await shows("Trust this folder");
  expect(model.requests).toEqual([]);
  await lab.tmux("send-keys", "-t", row, "Enter");
  await shows("All finished");
  expect(model.saw("work")).toContain(JSON.stringify(brief).slice(1, -1));

  // Kimi shows an answer before it has stored it.
  const stored = ["grep", "-rq", "All finished", lab.home.file(".kimi-code/sessions")];
  await until("kimi to store its answer", async () => (await lab.run(stored)).code === 0);
  await lab.tmux("kill-session", "-t", row);
  await until("kimi to end", async () => (await repo.json("prune", "--dry-run"))[0].reason === "it has not begun");
  await repo.json("attach", "work");
  await shows("All finished");
  expect(model.requests).toHaveLength(1);
});

test("kimi as the driver is given the driver's brief", async () => {
  await using lab = new Lab();
  const model = installAgents(lab, { trusted: [] });
  await lab.json("driver", "-a", "kimi");
  await lab.shows("=wt-driver:", "Trust this folder");
  await lab.tmux("send-keys", "-t", "=wt-driver:", "Enter");
  await until(
    () => lab.screen("=wt-driver:"),
    () => model.requests.length > 0,
  );
  expect(model.saw()).toContain("You are the driver.");
});
