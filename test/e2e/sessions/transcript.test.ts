import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { installAgents, typeLine } from "../../support/agents.ts";
import { inLab } from "../../support/in-lab.ts";
import { Lab, until } from "../../support/lab.ts";

const PWD = {
  claude: {
    args: "--permission-mode=acceptEdits --allowedTools=Bash",
    step: { tool: "Bash", input: { command: "pwd > here" } },
  },
  codex: {
    args: "-s workspace-write -a never",
    step: { tool: "exec", input: 'await tools.exec_command({cmd: "pwd > here"})' },
  },
};

const move = (lab: Lab, ...values) =>
  inLab(
    lab,
    "runtimes/runtimes.ts",
    ({ runtimeOf }, agent, ...rest) => runtimeOf(agent).transcript.move(...rest),
    ...values,
  );
const transcripts = (lab: Lab) => [...new Bun.Glob("*/*.jsonl").scanSync(lab.home.file(".claude/projects"))];

test.each([
  ["claude", "shop"],
  ["claude", `é${"long".repeat(50)}`],
  ["codex", "shop"],
])("%s resumes a moved conversation, and works in its new folder (%#)", async (agent, name) => {
  await using lab = new Lab();
  const repo = await lab.repo(name);
  const model = installAgents(lab, { trusted: [repo], codexModel: "gpt-6.2-sol" });
  lab.env.WT_AGENT_ARGS = PWD[agent].args;
  await lab.json("plugin", "install", agent, "--trust-hooks");
  const old = await repo.task(
    "old",
    "-a",
    agent,
    "-p",
    `The word is quince. ${model.play("first", [{ text: "Noted" }])}`,
  );
  const run = (task: string) => lab.tmux("new-session", "-d", "-s", task, "-c", repo.path, "wt", "run", task);
  await run("old");
  await lab.shows("old", "Noted");
  await typeLine(lab, "old", "/exit");
  await until("the agent to end", async () => (await lab.run(["tmux", "has-session"])).code !== 0);

  const asked = model.requests.filter(({ play }) => play === "first").length;
  const moved = repo.at(".worktrees/new");
  const [{ id: session }] = await repo.json("session", "list", "--all");
  await repo.json("rm", "old", "--force");
  await repo.json("restore", "old", "--as", "new");
  const before = agent === "claude" && transcripts(lab);
  for (const _time of [1, 2]) await move(lab, agent, session, old.path, moved.path);
  const after = agent === "claude" && transcripts(lab);
  if (before) expect(after).not.toEqual(before);

  // The old name is in use again, so that a CLI which prefers its old folder could go there.
  old.write("other", "");
  await run("new");
  await lab.shows("new", "Noted");
  await typeLine(lab, "new", model.play("second", [PWD[agent].step, { text: "All finished" }]));
  await lab.shows("new", "All finished");
  expect(model.saw("second")).toContain("quince");
  expect(model.requests.filter(({ play }) => play === "first")).toHaveLength(asked);
  expect(moved.read("here")).toBe(`${moved.path}\n`);
  if (after) expect(transcripts(lab)).toEqual(after);
});

test("Claude's subagents move with their session, and no transcript is ever overwritten", async () => {
  await using lab = new Lab();
  const projects = lab.home.at(".claude/projects");
  for (const file of ["-a/s.jsonl", "-a/s/subagents/x.jsonl", "-a/other.jsonl", "-b/s.jsonl"])
    projects.write(file, file);
  await expect(move(lab, "claude", "s", "/a", "/b")).rejects.toThrow("in both");
  expect([projects.read("-b/s.jsonl"), projects.exists("-a/s")]).toEqual(["-b/s.jsonl", true]);

  renameSync(projects.file("-b/s.jsonl"), lab.file("aside"));
  await move(lab, "claude", "s", "/a", "/b");
  expect([...new Bun.Glob("**").scanSync(projects.path)].sort()).toEqual([
    "-a/other.jsonl",
    "-b/s.jsonl",
    "-b/s/subagents/x.jsonl",
  ]);
});
