import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, rmSync, statSync } from "node:fs";
import { filesOf } from "../support/contents.ts";
import { CHECKOUT, Lab } from "../support/lab.ts";

const STATE = "home/.local/state/coppice";

test("no binary loads the .env or bunfig.toml of the current folder", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  repo.write(".env", `WT_HOME=${lab.file("hijacked")}\n`);
  repo.write("bunfig.toml", 'preload = ["./preload.js"]\n');
  repo.write("preload.js", `require("fs").writeFileSync(${JSON.stringify(lab.file("preloaded"))}, "")`);
  await repo.task("a");
  for (const file of readdirSync(`${CHECKOUT}/entrypoints`)) await repo.run([file.replace(".ts", ""), "--help"]);
  expect([lab.exists("hijacked"), lab.exists("preloaded"), statSync(lab.file(STATE)).mode & 0o777]).toEqual([
    false,
    false,
    0o700,
  ]);
});

test("wrong usage exits 2 with a suggestion, and errors are two lines", async () => {
  await using lab = new Lab();
  expect(await lab.wt("lsit")).toEqual({
    code: 2,
    stdout: "",
    stderr: 'error: wt has no command "lsit".\nDid you mean list?\n',
  });
  expect(await lab.wt("rm", "a", "--froce")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean --force?"),
  });
  expect(await lab.wt("list")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: .*not in a git repository\.\n.*\n$/),
  });
  expect(await lab.ok(["wt", "help", "--all"])).toMatch(/TASKS\n.*\n +trust /s);
  expect(await lab.ok(["wt", "help", "rm"])).toBe(await lab.ok(["wt", "rm", "-h"]));
});

test("settings as people save them work, and a broken file is named by line and column", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.home.write(".config/coppice/config.jsonc", '\uFEFF{\r\n  // mine\r\n  "agent": "Kimi",\r\n}\r\n');
  const agentOf = async (name, env = {}) =>
    JSON.parse(await repo.ok(["wt", "new", name, "--no-workspace", "--json"], { env })).agent;
  expect(await agentOf("user")).toBe("kimi");
  repo.write(".wt.jsonc", '{"agent": "codex"}');
  expect([await agentOf("repo"), await agentOf("env", { WT_AGENT: "none" })]).toEqual(["codex", "none"]);
  for (const [text, cause] of [
    ['{\n  "agent" "codex"}', "line 2, column 11"],
    ['{"Agent": "codex"}', "Did you mean agent?"],
    ['{"agent": "gpt"}', "agent: expected"],
    ['{"keep_days": 0}', "a repository cannot set keep_days"],
  ]) {
    repo.write(".wt.jsonc", text);
    expect((await repo.wt("new", "x", "--no-workspace")).stderr).toContain(cause);
  }
});

test("a brief may be 1 MiB and no more", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const create = (name, size) =>
    repo.run(["wt", "new", name, "--no-workspace", "--prompt-file", "-"], { input: "x".repeat(size) });
  expect((await create("fits", 1024 * 1024)).code).toBe(0);
  expect((await repo.json("show", "fits")).brief).toHaveLength(1024 * 1024);
  expect(await create("over", 1024 * 1024 + 1)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("limit of 1 MiB"),
  });
});

test("a database from a newer release is refused, untouched", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("a");
  const database = new Database(lab.file(STATE, "coppice.db"));
  database.run("PRAGMA user_version = 9999; PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  const before = filesOf(lab.file(STATE))["coppice.db"];
  for (const args of [["list"], ["new", "b"]]) {
    expect(await repo.wt(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining("newer release") });
  }
  expect(filesOf(lab.file(STATE))["coppice.db"]).toBe(before);
});

test("commands that only read work where the state folder is read-only", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a", "-p", "the brief")).commit({ "a.txt": "a" });
  await repo.commit({ "b.txt": "b" });
  await lab.ok(["chmod", "-R", "a-w", STATE]);
  lab.defer(() => lab.ok(["chmod", "-R", "u+w", STATE]));
  // Permissions do not bind root until it gives up its capabilities.
  const bound = process.getuid!() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];
  const wt = (...args) => repo.run([...bound, "wt", ...args]);
  expect(JSON.parse((await wt("show", "a", "--json")).stdout)).toMatchObject({
    brief: "the brief",
    ahead: 1,
    behind: 1,
  });
  expect(await wt("new", "b", "--no-workspace")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("must write"),
  });
  expect(await wt("rm", "a", "--force")).toMatchObject({ code: 1, stderr: expect.stringContaining("must write") });

  await lab.ok(["chmod", "u+w", STATE]);
  for (const side of ["wal", "shm"]) rmSync(lab.file(STATE, `coppice.db-${side}`));
  await lab.ok(["chmod", "a-w", STATE]);
  expect(JSON.parse((await wt("list", "--json")).stdout)).toMatchObject([{ name: "a", agent: "claude" }]);
  expect(repo.exists(".git/coppice/pending/b.json")).toBe(false);
});
