import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { installAgents } from "../../support/agents.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, requireProgram, until } from "../../support/lab.ts";
import { unpackedRelease } from "../../support/release.ts";
import { newMachine, publish, slimRelease } from "./fixtures.ts";

/** The doctor's checks by name, after testing that its exit code and repairs go with them. */
async function doctor(place, ...flags) {
  const { code, stdout } = await place.wt("doctor", ...flags, "--json");
  const { ok, checks, fixed } = JSON.parse(stdout);
  const troubles = checks.filter(({ status }) => ["failed", "warning"].includes(status));
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  expect([code, ok]).toEqual(failed.length > 0 ? [1, false] : [0, true]);
  for (const { repair } of troubles) expect(repair).toBeTruthy();
  return { failed, fixed, troubles, named: Object.fromEntries(checks.map((check) => [check.name, check])) };
}

test("a missing optional program is no failure; a missing git, or an old or broken tmux, is", async () => {
  await using lab = newMachine();
  await lab.ok([slimRelease(lab).file("bin/wt"), "install"]);
  rmSync(lab.bin.file("tmux"));
  const bare = await doctor(lab);
  expect(bare.troubles).toEqual([]);
  expect(bare.named).toMatchObject({ tmux: { status: "absent" }, gh: { status: "absent" }, install: { status: "ok" } });

  lab.link("gh", requireProgram("gh"));
  lab.bin.write("tmux", "#!/bin/sh\necho tmux 2.9a\n", 0o755);
  lab.write("gitconfig", "[user]\nuseConfigOnly = true\n");
  expect((await doctor(lab)).troubles).toMatchObject([
    { name: "git", status: "warning", repair: expect.stringContaining("user.email") },
    { name: "tmux", status: "failed", message: "2.9a is older than 3.2" },
    { name: "gh", status: "warning", repair: "gh auth login" },
  ]);
  lab.bin.write("tmux", "#!/bin/sh\necho libevent is missing >&2; exit 127\n");
  rmSync(lab.bin.file("git"));
  expect(await doctor(lab)).toMatchObject({
    failed: ["git", "tmux"],
    named: { tmux: { message: "does not start: libevent is missing" } },
  });
  expect((await lab.wt("doctor")).stdout).toMatch(/failed +git +not installed\n +-> [^\n]* git\n.*2 failures/s);
});

test("hooks are checked by running them, and --fix installs the plugin but trusts nothing", async () => {
  await using lab = newMachine();
  lab.env.PATH += ":/usr/bin:/bin";
  await lab.ok([unpackedRelease(lab).file("bin/wt"), "install"]);
  installAgents(lab, { trusted: [] });
  expect((await doctor(lab)).failed).toEqual(["claude hooks", "codex hooks", "kimi hooks"]);

  const { failed, fixed, named } = await doctor(lab, "--fix");
  expect([failed, fixed.length]).toEqual([["codex hooks"], 3]);
  expect(named).toMatchObject({ claude: { status: "ok" }, codex: { repair: "codex login" }, kimi: { status: "ok" } });
  await lab.ok(["sh", "-c", named["codex hooks"].repair]);
  expect((await doctor(lab)).failed).toEqual([]);

  lab.home.write(".local/bin/github-guard", "#!/bin/sh\necho damaged >&2; exit 9\n");
  delete lab.env.ANTHROPIC_API_KEY;
  expect(await doctor(lab)).toMatchObject({
    failed: ["install", "claude hooks", "codex hooks", "kimi hooks"],
    named: {
      claude: { status: "warning", repair: "claude auth login" },
      "claude hooks": { message: expect.stringContaining("exited 9: damaged") },
    },
  });
});

test("a changed binary and a lost link are repaired by the commands that the doctor names", async () => {
  await using lab = newMachine();
  slimRelease(lab);
  await publish(lab, lab.at("release"));
  await lab.ok(["sh", "release/install.sh", "--with-zshrc"]);
  appendFileSync(lab.home.file(".local/bin/cmux-hook"), "damage");
  rmSync(lab.home.file(".zshrc"));
  const { troubles } = await doctor(lab);
  expect(troubles).toMatchObject([{ name: "install" }, { name: "dotfiles" }]);
  for (const { repair } of troubles.toReversed()) await lab.run(["sh", "-c", repair]);
  expect((await doctor(lab)).troubles).toEqual([]);
  expect(lab.home.read(".zshrc")).toContain("shell-init");
});

test("--fix moves a damaged store aside, and the tasks are still there", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  (await repo.task("fix")).write("draft.md", "half an idea");
  const state = lab.home.at(".local/state/coppice");
  const store = readdirSync(state.path).find((name) => /\.(db|sqlite3?)$/.test(name));
  for (const suffix of ["-wal", "-shm"]) rmSync(state.file(store + suffix), { force: true });
  state.write(store, "not a database, but long enough to hold a header".repeat(9));
  expect((await doctor(repo)).failed).toEqual(["store"]);
  expect(await doctor(repo, "--fix")).toMatchObject({ failed: [], fixed: [expect.stringContaining("damaged")] });
  expect(state.read(readdirSync(state.path).find((name) => /damaged.*Z$/.test(name)))).toStartWith("not a database");
  expect(await repo.json("list")).toMatchObject([{ name: "fix", dirty: 1 }]);
});

test("stale tasks are found from anywhere, and --fix repairs only those that lose nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("my shop");
  const deleted = await repo.task("deleted");
  await deleted.commit({ "a.txt": "work" });
  await repo.git("worktree", "remove", (await repo.task("bypassed", "-p", "A brief worth keeping")).path);
  rmSync(deleted.path, { recursive: true });
  const killer = `#!/bin/sh\n${requireProgram("git")} "$@" || exit\ncase "$*" in *"worktree add"*) kill -9 $PPID ;; esac\n`;
  lab.write("killer/git", killer, 0o755);
  const env = { PATH: `${lab.file("killer")}:${lab.env.PATH}` };
  expect((await repo.run(["wt", "new", "killed", "--no-workspace"], { env })).code).toBe(137);
  const stale = ({ troubles }) => troubles.filter(({ name }) => name === "tasks");

  expect(stale(await doctor(lab)).map(({ message }) => message)).toEqual(
    ["interrupted while changing killed", "folder of deleted is gone", "bypassed was removed"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  const left = stale(await doctor(lab, "--fix"));
  expect(left).toMatchObject([{ message: expect.stringContaining("deleted") }]);
  const forgotten = repo.at(".git/coppice/forgotten");
  expect(forgotten.read(readdirSync(forgotten.path)[0])).toContain("A brief worth keeping");
  await lab.ok(["sh", "-c", left[0].repair], { env: { WT_AGENT: "none" } });
  expect([stale(await doctor(lab)), deleted.read("a.txt")]).toEqual([[], "work"]);
});

test("--fix frees a removed task's lock; a dead worker's is left to the command that is named", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("cart");
  await shellAgent(repo, "lead", `echo a >a.txt; ${say({ decision: "implemented" })}`);
  await repo.json("agent", "implement", "lead", "Go", "--task", "cart");
  await repo.json("rm", "cart", "--force");
  await shellAgent(repo, "slow", `echo >${lab.file("started")}; exec sleep 60`);
  const { pid } = await startDaemon(lab);
  await repo.json("agent", "ask", "slow", "Think", "--background");
  await until("the job", () => lab.exists("started"));
  const locks = async (...flags) => (await doctor(lab, ...flags)).troubles.filter(({ name }) => name === "locks");
  expect(await locks()).toMatchObject([{ status: "warning", message: expect.stringContaining("wt/cart") }]);

  process.kill(pid, "SIGKILL");
  await until("the daemon to die", async () => !(await lab.json("daemon", "status")).running);
  const left = await locks("--fix");
  expect(new Set(left.map(({ status }) => status))).toEqual(new Set(["failed"]));
  await lab.ok(["sh", "-c", left[0].repair]);
  expect((await doctor(lab)).named).toMatchObject({ locks: { status: "ok" }, daemon: { repair: "wt daemon start" } });
});

test("a mistake in the settings is a failure that gives its place", async () => {
  await using lab = new Lab();
  lab.home.write(".config/coppice/config.jsonc", '{\n  "agent": claude\n}');
  expect((await doctor(lab)).named.settings).toMatchObject({
    status: "failed",
    message: expect.stringContaining("line 2, column 12"),
  });
});
