import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { inspectProcess } from "../../src/platform/process-identity.ts";
import { sendHook } from "../support/hooks.ts";
import { FIXTURES, Lab, until } from "../support/lab.ts";
import { thawStored } from "./stored.ts";

const STORE = ".local/state/coppice/coppice.db";

async function thawed(lab: Lab) {
  await thawStored(lab, `${FIXTURES}/released/stored-0.1.0.tar.gz`);
  const database = new Database(lab.home.file(STORE));
  database.run("PRAGMA busy_timeout = 30000");
  lab.defer(() => database.close());
  return { repo: lab.at("shop"), database };
}

test("the database is backed up first, and its records then point at tasks by id", async () => {
  await using lab = new Lab();
  const { repo, database } = await thawed(lab);
  const tasks = database.query("SELECT * FROM tasks").all();
  // An earlier task of this name landed, and had a job.
  database.run("UPDATE landings SET task = 'stale', landed_at = '2020-01-01T00:00:00.000Z'");
  database.run("UPDATE jobs SET task = 'rival', finished_at = '2020-01-01T00:00:00.000Z' WHERE number = 4");
  const results = await Promise.all([1, 2, 3].map(() => repo.wt("list", "--json")));
  expect(results.filter(({ stderr }) => stderr.includes("coppice.db.v6.backup"))).toHaveLength(1);
  expect(
    new Set(
      results.map(({ stdout }) =>
        JSON.parse(stdout)
          .map(({ id }) => id)
          .join(),
      ),
    ).size,
  ).toBe(1);

  using backup = new Database(lab.home.file(`${STORE}.v6.backup`), { readonly: true });
  expect([backup.query("PRAGMA user_version").values(), backup.query("SELECT * FROM tasks").all()]).toEqual([
    [[6]],
    tasks,
  ]);
  expect(database.query("PRAGMA foreign_key_check").all()).toEqual([]);
  const [rival, first] = [await repo.json("show", "rival"), await repo.json("show", "task-001")];
  expect((await repo.json("job", "show", "4")).task_id).not.toBe(rival.id);
  expect((await repo.json("job", "show", "1")).task_id).toBe(first.id);
  expect(repo.read(".git/worktrees/rival/coppice/id").trim()).toBe(rival.id);
});

test("a task that landed before the upgrade still has, and comes back as itself", async () => {
  await using lab = new Lab();
  const { repo } = await thawed(lab);
  expect(await repo.json("land", "landed")).toMatchObject([{ outcome: "landed", removed: true }]);
  expect(await repo.json("restore", "landed")).toMatchObject({ status: "landed" });
});

test("a hook that is the first to open it still holds a member to its scope", async () => {
  await using lab = new Lab();
  const api = (await thawed(lab)).repo.at(".worktrees/api");
  const write = { tool_name: "Write", tool_input: { file_path: api.file("web/app.ts") } };
  expect(await sendHook(api, "claude", "PreToolUse", write, {})).toMatchObject({
    hookSpecificOutput: { permissionDecision: "deny" },
  });
});

test("what the earlier release left running can write nothing, keeps its hold, and its daemon is replaced", async () => {
  await using lab = new Lab();
  const { repo, database } = await thawed(lab);
  const [daemon, agent] = [
    repo.spawn(["sleep", "100"], { env: { ITS_KEY: "its own" } }),
    repo.spawn(["sleep", "100"]),
  ].map(({ pid }) => inspectProcess(pid)!);
  const path = repo.file(".worktrees/stale");
  database.run("INSERT OR REPLACE INTO daemon VALUES (1, ?, ?, '', ?)", [
    daemon.pid,
    daemon.started,
    JSON.stringify({ workers: 3, poll_ms: 30_000, repo: null, session: null }),
  ]);
  database.run("INSERT INTO occupants VALUES (?, ?, 'codex', ?, ?)", [`run:${path}`, path, agent.pid, agent.started]);
  database.run("UPDATE agents SET session = ? WHERE name = 'audit'", [`echo "$ITS_KEY" >'${lab.file("key")}'`]);
  lab.defer(() => repo.wt("daemon", "stop"));

  expect(await repo.wt("rm", "stale", "--force")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("daemon was restarted"),
  });
  expect([inspectProcess(daemon.pid), await repo.json("daemon", "status")]).toMatchObject([
    null,
    { running: true, workers: 3 },
  ]);
  await until("the queued job", () => lab.exists("key") && lab.read("key") === "its own\n");

  for (const write of [
    "INSERT OR REPLACE INTO tasks (repo, name, path, port, details, brief) SELECT repo, name, path, port, '{}', '' FROM tasks",
    "DELETE FROM tasks WHERE path IS NOT NULL",
    "INSERT OR REPLACE INTO landings VALUES ('r', 't', 'h', 'b', 'm', 'local', NULL)",
    "INSERT OR REPLACE INTO seen_checks VALUES ('r', 't', 'b', '[]')",
    "INSERT OR REPLACE INTO task_pulls VALUES ('r', 't', '', '{}')",
    "INSERT OR REPLACE INTO occupants (key, path, label, pid, started) VALUES ('k', 'p', 'l', 1, 's')",
    "INSERT INTO job_events (job, at, type, message) VALUES (1, '', '', '')",
  ])
    expect(() => database.run(write)).toThrow();
  expect(() => database.run("DELETE FROM occupants WHERE key = ?", [`run:${path}`])).not.toThrow();
});

test.each(["mv", "cp -a"])(
  "after %s of a repository that has no id yet, its tasks keep their rules or are held",
  async (how) => {
    await using lab = new Lab();
    await thawed(lab);
    await lab.ok([...how.split(" "), "shop", "other"]);
    const repo = lab.at("other");
    const expected =
      how === "mv"
        ? { scope: { allow: ["api/"] } }
        : { status: "blocked", reason: expect.stringContaining("not on record") };
    expect(await repo.json("show", "api")).toMatchObject({ ...expected, path: repo.file(".worktrees/api") });
    rmSync(lab.file("shop"), { recursive: true, force: true });
    expect(await repo.at(".worktrees/api").git("status", "--porcelain")).toBe("");
  },
);

test("the upgrade waits for a job that the earlier release is running in the foreground, and scopes hold meanwhile", async () => {
  await using lab = new Lab();
  const { repo, database } = await thawed(lab);
  const worker = repo.spawn(["sleep", "100"]);
  database.run("INSERT INTO job_claims VALUES (5, ?, ?, NULL, '')", [worker.pid, inspectProcess(worker.pid)!.started]);
  expect(await repo.wt("list")).toMatchObject({ code: 3, stderr: expect.stringContaining("job-5") });
  const write = { tool_name: "Write", tool_input: { file_path: repo.file(".worktrees/api/web/app.ts") } };
  expect(await sendHook(repo.at(".worktrees/api"), "claude", "PreToolUse", write)).toMatchObject({
    hookSpecificOutput: { permissionDecision: "deny" },
  });
  expect(database.query("PRAGMA user_version").values()).toEqual([[6]]);
  worker.kill();
  await worker.exited;
  expect((await repo.wt("list")).code).toBe(0);
});
