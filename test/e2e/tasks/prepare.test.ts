import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { layoutOf } from "../../support/contents.ts";
import { Lab } from "../../support/lab.ts";
import { greeting, npmProject } from "../../support/packages.ts";
import { refilled } from "../../support/spares.ts";

test("from a clone to a landing with no file written by hand, where tests fail under a dot folder", async () => {
  await using lab = new Lab();
  const test = `echo >>${lab.file("runs")}; greet && pwd | grep -v '/\\.work'`;
  const repo = await lab.clone("shop", await npmProject(lab, "1.0.0", { test }));
  repo.write(".env", "KEY=1\n");
  const before = await layoutOf(repo);

  const unasked = await repo.wt("prepare");
  expect(unasked).toMatchObject({ code: 2, stderr: expect.stringMatching(/npm ci.*npm test.*\.env.*--yes/s) });
  expect([await repo.git("status", "-s"), repo.exists(".git/coppice/prepared")]).toEqual(["", false]);

  expect(await repo.json("prepare", "--yes")).toMatchObject({
    ok: true,
    written: [".wt.jsonc", ".wt-include"],
    tried_in: lab.file("shop-worktrees"),
    checks: [{ command: "npm test", passed: true }],
    spares: 1,
  });
  expect([await layoutOf(repo), await repo.json("restore"), repo.exists(".worktrees")]).toEqual([before, [], false]);
  const runs = lab.read("runs");
  expect(await repo.json("prepare")).toMatchObject({ ok: true, written: [], spares: 1 });
  expect(lab.read("runs")).toBe(runs);

  expect(await repo.json("new", "cart", "--no-workspace")).toMatchObject({ spare: true, copied: [".env"] });
  const task = lab.at("shop-worktrees/cart");
  expect(await repo.ok(["wt", "exec", "cart", "--", "npm", "test"])).toContain("hello 1.0.0");
  await task.commit({ "cart.js": "" });
  expect(await repo.json("land", "cart")).toMatchObject([{ outcome: "landed" }]);
  await refilled(repo);
});

test("a failure that is not the folder's moves nothing, and what the repository has set stays", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "Cargo.lock": "", "a.txt": "" });
  const settings = (verify: string[]) =>
    `\uFEFF{\r\n  // ours\r\n  "dependencies": [],\r\n  "spares": 2,\r\n  "verify": ${JSON.stringify(verify)}\r\n}\r\n`;
  const failing = settings(["echo broken; exit 4", "echo >>a.txt", "mkdir out; touch out/log"]);
  repo.write(".wt.jsonc", failing);
  const { code, stdout, stderr } = await repo.wt("prepare", "--yes");
  expect([code, repo.read(".wt.jsonc")]).toEqual([1, failing]);
  expect(stderr).toMatch(/does not ignore out\/log.*\(exit 4\)\.\n {2}\| broken.*it changed a\.txt/s);
  expect(stdout).toContain("has 2 spares, but is not ready");

  // It fails only the first time.
  repo.write(".wt.jsonc", settings([`test -e ${lab.file("ran")} || ! touch ${lab.file("ran")}`]));
  expect(await repo.wt("prepare")).toMatchObject({ code: 1, stderr: expect.stringContaining("is not trusted") });
  expect(lab.exists("ran")).toBe(false);
  expect(await repo.json("prepare", "--yes")).toMatchObject({ ok: true, tried_in: repo.file(".worktrees") });
  expect([(await repo.run(["git", "config", "wt.dir"])).code, lab.exists("shop-worktrees")]).toEqual([1, false]);
});

test("on a terminal it asks, and no changes nothing; a check that hangs in the folder is not waited for", async () => {
  await using lab = new Lab();
  const check = `test ! -e ../../.git || { mkdir ${lab.file("hung")} && sleep 600; }`;
  const repo = await lab.repo("shop", { ".wt.jsonc": JSON.stringify({ verify: [check] }) });
  await lab.tmux(
    "new-session",
    "-d",
    "-s",
    "t",
    "-x",
    "200",
    "-c",
    repo.path,
    "wt prepare; echo first $?; wt prepare; echo second $?; sleep 60",
  );
  await lab.shows("t", "Accept this");
  await lab.tmux("send-keys", "-t", "t", "n");
  await lab.shows("t", /first 1.*Accept this/s);
  expect(await repo.json("trust", "--show")).toMatchObject([{ trusted: false }]);
  await lab.tmux("send-keys", "-t", "t", "y");
  await lab.shows("t", "Make new tasks there?");
  await lab.tmux("send-keys", "-t", "t", "y");
  await lab.shows("t", "second 0");
  expect(await repo.git("config", "wt.dir")).toBe("../shop-worktrees");
});

test("a task's set-up runs again, also on restore, and its work stays", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ...(await npmProject(lab)), ".wt-include": ".env\n" });
  const task = await repo.task("cart");
  task.write("notes.js", "mine");
  repo.write(".env", "KEY=1");
  repo.write(".wt-setup", `echo theirs >notes.js; echo >>${lab.file("runs")}`, 0o755);
  repo.write(".wt.jsonc", JSON.stringify({ dependencies: [{ install: "npm ci", lock: "package-lock.json" }] }));
  expect(await repo.wt("prepare", "cart")).toMatchObject({ code: 1, stderr: expect.stringContaining("not trusted") });
  expect([task.exists("node_modules"), lab.exists("runs"), task.read(".env")]).toEqual([false, false, "KEY=1"]);
  expect(await task.json("prepare", "--yes")).toMatchObject({ name: "cart", setup: "ran" });
  rmSync(task.file("node_modules/greeting"), { recursive: true });
  expect(await repo.json("prepare", "cart")).toMatchObject({ dependencies: [{ outcome: "copied" }] });
  expect([await greeting(task), task.read("notes.js")]).toEqual(["hello 1.0.0", "mine"]);
  await repo.json("rm", "cart", "--force");
  await repo.json("restore", "cart");
  expect([await greeting(task), task.read("notes.js"), lab.read("runs")]).toEqual(["hello 1.0.0", "mine", "\n\n\n"]);
});

test("exec runs in a task with its variables, keeps its words, and passes on the exit code", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const a = await repo.task("a");
  await repo.git("worktree", "add", "-q", "../by-hand");
  const said = await repo.run(
    ["wt", "exec", "a", "--", "sh", "-c", 'echo "$WT_NAME $PWD $0 $1"; cat; exit 7', "--all", "$(x) *"],
    { input: "in" },
  );
  expect(said).toEqual({ code: 7, stdout: `a ${a.path} --all $(x) *\nin`, stderr: "" });
  expect(await a.wt("exec", "--", "no-such-program")).toMatchObject({ code: 127 });
  expect(await repo.wt("exec", "a", "pwd")).toMatchObject({ code: 2, stderr: expect.stringContaining("-- <command>") });

  const script = 'echo $WT_PORT; test "$WT_NAME" != a || exit 5';
  const all = await repo.wt("exec", "--all", "--json", "--", "sh", "-c", script);
  const [first, second] = (await repo.json("list")).map(({ port }) => port);
  expect([all.code, JSON.parse(all.stdout)]).toMatchObject([
    5,
    [
      { name: "a", code: 5, stdout: `${first}\n` },
      { name: "by-hand", code: 0, stdout: `${second}\n` },
    ],
  ]);
  expect(await repo.ok(["wt", "list", "--ports"])).toMatch(new RegExp(`PORTS\na .* ${first}-${first + 9}\n`));
  const interrupted = await repo.wt("exec", "--all", "--", "sh", "-c", "echo $WT_NAME; kill -INT $$");
  expect(interrupted).toMatchObject({ code: 130, stdout: "a\n" });
  rmSync(a.path, { recursive: true });
  expect(await repo.wt("exec", "--all", "--", "sh", "-c", script)).toMatchObject({
    code: 1,
    stdout: `${second}\n`,
    stderr: expect.stringContaining("It failed in a (exit 1)."),
  });
});
