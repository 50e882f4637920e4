// Fills a lab with one of everything that a user stores, and reads it all back.
import { sendHook } from "../support/hooks.ts";
import { say, settledJobs, shellAgent } from "../support/jobs.ts";
import type { Lab, Place } from "../support/lab.ts";

const GOAL = "# Checkout\n\n### Task 1: Cart\nAdd a cart.\n\n### Task 2: Tax\nAdd tax.\n";
const TEMPLATE = `---
id: tester
name: Tester
description: Writes tests
kind: agent-template
version: 1
capabilities: [ask]
runtime_compatibility: [shell]
tags: [tests]
inputs: [a question]
outputs: [an answer]
---
# Tester
Answer with a test.
`;
const TOPOLOGY = {
  base_branch: "main",
  agents: [
    { name: "web", role: "Frontend", allowed_paths: ["web/"], verification: ["true"] },
    { name: "api", role: "Backend", allowed_paths: ["api/"] },
  ],
};

export async function workday(lab: Lab) {
  lab.settings({
    keep_days: 36_500,
    agent: "codex",
    model: "large",
    agent_args: { codex: ["--search"] },
    rows: "tmux",
    guard: { protected_branches: ["release/*"], rules: { force_with_lease: "allow" } },
    agents: { helper: { runtime: "shell", command: say(), model: "small", template: "planner" } },
    parallel_sessions: { same_session: "queue" },
    jobs: { timeout: "2h" },
    github: { write_gap_seconds: 0 },
  });
  lab.env.WT_REPOS_DIR = lab.path;
  const repo = await lab.repo("shop", {
    "README.md": "# Shop\n",
    "web/app.ts": "web\n",
    "api/app.ts": "api\n",
    ".gitignore": ".env\nnode_modules/\n",
    ".wt-include": ".env\n",
    ".wt.jsonc": '{ "verify": ["test -f README.md"], "landing": { "route": "local", "method": "squash" } }\n',
  });
  repo.write(".env", "KEY=main\n");
  await repo.json("trust");
  await tasks(repo);
  await team(repo);
  await jobs(repo);
  return repo;
}

async function tasks(repo: Place) {
  const open = await repo.task("open", "-p", "Reword the README\n\n修复", "--allow", "*.md", "--verify", "true");
  await open.commit({ "README.md": "# Open\n" });
  open.write("notes.md", "untracked\n");
  await (await repo.task("rival")).commit({ "README.md": "# Rival\n" });
  await (await repo.task("stale")).commit({ "a.txt": "stale\n" });
  await (await repo.task("landed")).commit({ "a.txt": "a\n" });
  await repo.json("land", "landed");
  await repo.json("land", "rival", "--dry-run");

  const removed = await repo.task("removed", "-p", "Half done");
  await removed.commit({ "b.txt": "committed\n" });
  removed.write("b.txt", "staged\n");
  await removed.git("add", ".");
  for (const [name, text] of Object.entries(REMOVED_FILES)) removed.write(name, text);
  removed.write("node_modules/left/index.js", "");
  await repo.json("rm", "removed", "--force");

  await sendHook(repo, "codex", "UserPromptSubmit");
  await repo.json("session", "enter", "open", "--session", "s1");
  await sendHook(repo, "codex", "SessionEnd");
}

export const REMOVED_FILES = { "b.txt": "unstaged\n", "c.txt": "untracked\n", ".env": "KEY=mine\n" };

async function team(repo: Place) {
  await repo.json("team", "init", "--yes", "--topology", repo.lab.write("team.json", JSON.stringify(TOPOLOGY)));
  const web = repo.at(".worktrees/web");
  const { id } = await repo.json("mail", "send", "--to", "web", "--topic", "Cart", "Show the cart.");
  await web.json("mail", "read", id);
  await web.json("mail", "reply", id, "On it.");
  await web.json("mail", "done", id);
  await web.json("mail", "send", "--to", "api", "--topic", "合計", "I need totals.");
  await repo.json("memory", "accept", (await web.json("memory", "propose", "--topic", "SKU", "A thing we sell.")).id);
  await repo.json("memory", "reject", (await web.json("memory", "propose", "--topic", "Tabs", "Never.")).id);
  await web.json("memory", "propose", "--topic", "Prices", "In cents.");
  await web.commit({ "web/cart.ts": "cart\n", "api/stray.ts": "out of scope\n" });
  await web.json("handoff", "--send", "--summary", "The cart shows.", "--risk", "Totals are missing.");
}

async function jobs(repo: Place) {
  await repo.json("init");
  await repo.json("agent", "template", "add", "tester", "--file", repo.lab.write("tester.md", TEMPLATE));
  const done = { decision: "implemented", findings: ["One"], changes_made: ["cart"], tests_run: ["all"] };
  await shellAgent(repo, "lead", `echo cart >cart.txt; ${say(done)}`, "--role", "lead", "--capability", "implement");
  await shellAgent(
    repo,
    "audit",
    say(),
    "--capability",
    "ask",
    "--capability",
    "review",
    "--template",
    "tester",
    "--role",
    "reviewer",
  );
  await shellAgent(repo, "broken", "echo no; exit 1");
  const delegations = [{ id: "a", agent: "broken", action: "ask", prompt: "Why?", failure_policy: "escalate_human" }];
  await shellAgent(repo, "boss", say({ delegations }));
  await repo.json("goal", "import", "--file", repo.lab.write("GOAL.md", GOAL));
  await repo.json("task", "run", "task-001", "--owner", "lead");
  await repo.json("agent", "ask", "boss", "Delegate", "--background");
  repo.lab.defer(() => repo.wt("daemon", "stop"));
  await repo.json("daemon", "start");
  await settledJobs(repo);
  await repo.json("daemon", "stop");
  await repo.json("agent", "review", "audit", "Review it", "--task", "task-001");
  await repo.json("agent", "ask", "audit", "Still queued", "--background");
}

/** What the first release could not store: a stack, attempts, a set, and turns with checkpoints and an undo. */
export async function laterWork(repo: Place) {
  await (await repo.task("upper", "--base", "open")).commit({ "upper.md": "upper\n" });
  await repo.json("new", "try", "--attempts", "2", "--no-row", "--no-fetch");
  await repo.json("new", "both", "--also", (await repo.lab.repo("site")).path, "--no-row", "--no-fetch");
  await repo.task("undone");
  await repo.json("agent", "implement", "lead", "Add a cart", "--task", "undone");
  await repo.json("undo", "undone");
  return ["read undone --all", "diff undone --turn 1", "diff upper"];
}

/** What each command that reads stored data answers, under its command line. */
export async function readBack(repo: Place, more: string[] = []) {
  const each = async (list: string, key: string, ...verbs: string[]) =>
    (await repo.json(...list.split(" "))).flatMap((item) => verbs.map((verb) => `${verb} ${item[key]}`));
  const lines = [
    ...["list", "restore", "trust --show", "session list --all", "session show s1", "team status"],
    ...["mail list --all", "memory read", "agent list", "agent template list", "agent type list", "agent prompt audit"],
    ...["task list", "job list --all", "lock list", ...more],
    ...(await each("list", "name", "show")),
    ...(await each("job list --all", "id", "job show", "job events")),
  ];
  const answers: Record<string, unknown> = {};
  for (const line of lines) answers[line] = await repo.json(...line.split(" "));
  return answers;
}
