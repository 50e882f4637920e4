import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { installAgents } from "../../support/agents.ts";
import { eventTypes, result, settledJobs, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";

const WRITES = {
  claude: (path) => ({ tool: "Write", input: { file_path: path, content: "text\n" } }),
  codex: (path) => ({ tool: "exec_command", input: { cmd: `echo text >${path}` } }),
  kimi: (path) => ({ tool: "Write", input: { path, content: "text\n" } }),
};
const implemented = (summary) => ({ text: `Finished.\n${result({ decision: "implemented", summary })}` });

async function project(lab: Lab) {
  const goal = "# Shop\n\n### Task 1: Cart\nPLAY:cart\n\n### Task 2: Tax\nPLAY:tax\n";
  const repo = await lab.repo("shop", { "GOAL.md": goal });
  return { repo, model: installAgents(lab, { trusted: [repo] }) };
}

test.each(orJust(["claude", "codex", "kimi"], 1))(
  "a goal file becomes commits on task branches through %s",
  async (runtime) => {
    await using lab = new Lab();
    const { repo, model } = await project(lab);
    model.play("cart", [WRITES[runtime](repo.file(".worktrees/task-001/cart.txt")), implemented("Add the cart")]);
    model.play("tax", [WRITES[runtime](repo.file(".worktrees/task-002/tax.txt")), implemented("Add tax")]);
    const agent = await repo.json("agent", "start", "lead", "--runtime", runtime, "--role", "lead", "--start-daemon");
    lab.defer(() => lab.wt("daemon", "stop"));
    await repo.json("goal", "import", "--file", "GOAL.md");
    for (const task of ["task-001", "task-002"])
      await repo.json("task", "run", task, "--owner", "lead", "--base", "main");

    const jobs = await settledJobs(repo);
    expect(jobs.map(({ state, error }) => error ?? state)).toEqual(["succeeded", "succeeded"]);
    const made = (branch) => repo.git("log", "--format=%s", "--name-only", `main..${branch}`);
    expect(await made("wt/task-001-cart")).toBe("Add the cart\n\ncart.txt");
    expect(await made("wt/task-002-tax")).toBe("Add tax\n\ntax.txt");
    expect(await repo.git("status", "--porcelain")).toBe("");

    if (runtime === "kimi") {
      // Kimi cannot take a session to another folder, so it resumes the one that it has in that worktree.
      const again = model.play("again", [{ text: result() }]);
      const asked = await repo.json("agent", "ask", "lead", again, "--task", "task-001");
      expect([asked.session, model.saw("again")]).toEqual([jobs[0].session, expect.stringContaining("Add the cart")]);
      return;
    }
    expect(jobs.map(({ session }) => session)).toEqual([agent.session, agent.session]);
    expect(model.saw("tax")).toMatch(/reply \\"ready\\".*Add the cart.*PLAY:tax/);
    // Each job is two replies of 10 and 5 tokens, and is not charged for the session's earlier turns.
    expect(jobs.map(({ input_tokens, output_tokens }) => [input_tokens, output_tokens])).toEqual(
      Array(2).fill([20, 10]),
    );
    if (runtime === "codex") expect(jobs[1].cost_usd).toBeNull();
    else expect(jobs[1].cost_usd / jobs[0].cost_usd).toBeCloseTo(1);
  },
);

test.each(["claude", "codex"])("%s: denial, no login, rate limit and lost session are told apart", async (runtime) => {
  await using lab = new Lab();
  const { repo, model } = await project(lab);
  const { session } = await repo.json("agent", "start", "lead", "--runtime", runtime);
  const attempt = async (action, prompt, env = {}) => {
    const { code, stdout } = await repo.run(["wt", "agent", action, "lead", prompt, "--json"], { env });
    const { id, state, error } = JSON.parse(stdout);
    return { id, exit: code, state, ...error };
  };

  const outside = lab.file("outside.txt");
  const denied = await attempt("implement", model.play("out", [WRITES[runtime](outside), implemented("All done")]));
  expect(denied).toMatchObject({ exit: 3, state: "blocked", code: "permission-denied" });
  expect([denied.next, lab.exists(outside)]).toEqual([expect.stringContaining("--policy"), false]);
  const idle = await attempt("implement", model.play("idle", [implemented("Nothing to do")]));
  expect(idle).toMatchObject({ state: "succeeded" });

  const loggedOut = await attempt("ask", "Hello there", { ANTHROPIC_API_KEY: "stale", SCRIPTED_API_KEY: "stale" });
  expect(loggedOut).toMatchObject({ state: "blocked", code: "no-login", next: expect.stringContaining("login") });

  // If this runs out before the command has ended, the command itself tries again.
  lab.settings({ jobs: { rate_limit_delay: "4s" } });
  const limit = model.play("limit", [{ status: 429, error: { type: "rate_limit_error", message: "Slow down" } }]);
  const limited = await attempt("ask", limit);
  expect(limited).toMatchObject({ exit: 1, state: "queued", code: "rate-limit" });
  model.play("limit", [{ text: result() }]);
  await startDaemon(lab);
  expect(await repo.json("job", "watch", limited.id)).toMatchObject({ state: "succeeded", error: null, session });
  expect(await eventTypes(repo, limited.id)).toEqual(["queued", "running", "rate_limited", "running", "succeeded"]);

  rmSync(lab.home.file(runtime === "claude" ? ".claude/projects" : ".codex/sessions"), { recursive: true });
  expect(await attempt("ask", "Still there?")).toMatchObject({ state: "blocked", code: "unknown-session" });
  expect(await repo.wt("agent", "doctor", "lead")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("--replace"),
  });
});

test.each(orJust(["claude", "codex"], 0))(
  "%s: a busy session forks a bounded worker, and hears what it did",
  async (runtime) => {
    await using lab = new Lab();
    const { repo, model } = await project(lab);
    lab.settings({ parallel_sessions: { max_temp_sessions_per_agent: 1 } });
    const started = await repo.json("agent", "start", "first", "--runtime", runtime, "--capability", "ask");
    const { session } = await repo.json("agent", "subscribe", "lead", "--runtime", runtime, "--session", "last");
    expect(session).toBe(started.session);
    const release = Promise.withResolvers();
    const held = (summary) => async () => release.promise.then(() => ({ text: result({ summary }) }));
    const ask = (name, summary) => repo.json("agent", "ask", "lead", model.play(name, [held(summary)]), "--background");
    await startDaemon(lab, "--workers", "4");
    for (const name of ["one", "two"]) {
      await ask(name, `Answer ${name}`);
      await until(`${name} to reach the model`, () => model.requests.some(({ play }) => play === name));
    }
    await ask("three", "Answer three");
    expect(await repo.json("job", "list")).toMatchObject([
      { state: "queued" },
      { state: "running", temporary_worker: "lead/temp-1" },
      { state: "running", temporary_worker: null },
    ]);
    expect(model.saw("two")).toContain("You are first");
    release.resolve(null);

    const jobs = await settledJobs(repo);
    expect(jobs.map(({ state, error }) => error ?? state)).toEqual(jobs.map(() => "succeeded"));
    expect([jobs[0].session, jobs[1].session === session]).toEqual([session, false]);
    expect(jobs[1]).toMatchObject({ input_tokens: 10, output_tokens: 5 });
    expect(jobs[1].cost_usd ?? 0).toBeCloseTo(jobs[0].cost_usd ?? 0, 8);
    const note = jobs.find(({ kind, parent_job_id }) => kind === "merge_back" && parent_job_id === "job-2");
    expect(await repo.json("job", "show", note.id)).toMatchObject({
      session,
      prompt: expect.stringContaining("Answer two"),
    });
    expect([(await repo.json("agent", "show", "lead")).session, await repo.json("lock", "list")]).toEqual([
      session,
      [],
    ]);
  },
);

test.each([
  ["claude", "read-only", false, false],
  ["claude", "danger-full-access", true, true],
  ["codex", "read-only", false, false],
  ["codex", "auto", true, false],
  ["codex", "danger-full-access", true, true],
])("%s under %s", async (runtime, policy, inside, outside) => {
  await using lab = new Lab();
  const { repo, model } = await project(lab);
  lab.settings({ agents: { helper: { runtime, autonomy_policy: policy } } });
  const paths = [repo.file("inside.txt"), lab.file("outside.txt")];
  const prompt = model.play("write", [...paths.map(WRITES[runtime]), { text: result() }]);
  // Claude refuses to bypass permissions as root without this.
  await repo.ok(["wt", "agent", "ask", "helper", prompt], { env: { IS_SANDBOX: "1" } });
  expect(paths.map((path) => lab.exists(path))).toEqual([inside, outside]);
});

test("a Claude session is found by name, and does no job in the worktree that it has entered", async () => {
  await using lab = new Lab();
  const { repo, model } = await project(lab);
  await lab.ok(["wt", "plugin", "install", "claude"]);
  const [mine, other] = [await repo.task("mine"), await repo.task("other")];
  const input = model.play("enter", [{ tool: "EnterWorktree", input: { path: mine.path } }]);
  await repo.ok(["claude", "-p", "--name=my chat", "--permission-mode=bypassPermissions"], {
    input,
    env: { IS_SANDBOX: "1" },
  });
  const { session } = await repo.json("agent", "subscribe", "lead", "--runtime", "claude", "--session", "my chat");
  const touch = model.play("touch", [{ tool: "Bash", input: { command: "touch here" } }, implemented("Add here")]);
  expect((await repo.json("agent", "implement", "lead", touch, "--task", "other")).session).not.toBe(session);
  expect([other.exists("here"), mine.exists("here")]).toEqual([true, false]);
  const there = await repo.json("agent", "implement", "lead", touch, "--task", "mine");
  expect(there).toMatchObject({ session, commit: await mine.git("rev-parse", "HEAD") });
});

test("kimi cannot be read-only, takes a long prompt by file, and says when it is not logged in", async () => {
  await using lab = new Lab();
  const { repo, model } = await project(lab);
  const refused = await repo.wt("agent", "start", "k", "--runtime", "kimi", "--policy", "read-only");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot be held to") });

  lab.settings({ agents: { k: { runtime: "kimi" } } });
  const file = lab.home.file(".local/state/coppice/jobs/1.log.d/prompt.md");
  model.play("", [{ tool: "Read", input: { path: file } }, { text: result() }]);
  await repo.ok(["wt", "agent", "ask", "k", "-"], { input: `The opening words\n${"and more\n".repeat(20_000)}` });
  expect(model.saw()).toContain("The opening words");

  lab.home.write(".kimi-code/config.toml", lab.home.read(".kimi-code/config.toml").replace("dummy", "stale"));
  const loggedOut = await repo.wt("agent", "start", "k2", "--runtime", "kimi");
  expect(loggedOut).toMatchObject({ code: 3, stderr: expect.stringContaining("kimi login") });
  expect((await repo.json("agent", "list")).map(({ kind }) => kind)).toEqual(["instance"]);
});
