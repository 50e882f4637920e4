import { expect, test } from "bun:test";
import { chmodSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { isGitAtLeast } from "../../../src/git/git.ts";
import { contentsOf } from "../../support/contents.ts";
import { Lab, type Place, requireProgram } from "../../support/lab.ts";
import { greeting, npmProject } from "../../support/packages.ts";
import { refilled } from "../../support/spares.ts";

const SPARE = ".git/coppice/spares/1";
const FLAGS = ["--no-workspace", "--no-fetch"];

const makeSparse = (checkout: Place) =>
  checkout.ok(["sh", "-c", "git sparse-checkout init --cone && git sparse-checkout set src"]);

/** Makes a task after `change` has met a ready spare, and expects it to equal what git makes. Says if it was the spare. */
async function takes(repo: Place, change: () => unknown, ...flags: string[]) {
  repo.lab.settings({ spares: 1 });
  await repo.json("prepare", "--spares");
  // The refill then has nothing to make.
  repo.lab.settings({ spares: 0 });
  await change();
  const name = `t${crypto.randomUUID().slice(0, 6)}`;
  const { path, spare } = await repo.json("new", name, ...FLAGS, ...flags);
  await repo.git("worktree", "add", "-qf", `../plain/${name}`, `wt/${name}`);
  // Git hands sparseness on to a new worktree only from 2.36.
  if (!(await isGitAtLeast("2.36")) && (await repo.run(["git", "config", "core.sparseCheckout"])).code === 0)
    await makeSparse(repo.at(`../plain/${name}`));
  const [ours, theirs] = await Promise.all([path, `../plain/${name}`].map((folder) => contentsOf(repo.at(folder))));
  for (const { files } of [ours, theirs]) delete files[".git"];
  expect(ours).toEqual(theirs);
  expect(await repo.at(path).git("diff-files", "--name-only")).toBe("");
  await refilled(repo);
  return spare;
}

test("a task from a spare equals a fresh one, and a stale or damaged spare is not used", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", {
    "a.txt": "a\n",
    "old/deep/b.txt": "b\n",
    "src/c.txt": "c\n",
    "run.sh": "",
    flip: "",
  });
  const spare = repo.at(SPARE, "tree");
  const moveBase = async () => {
    await repo.git("rm", "-rq", "old", "flip");
    chmodSync(repo.file("run.sh"), 0o755);
    symlinkSync("a.txt", repo.file("link"));
    await repo.commit({ "a.txt": "moved\n", "flip/now a folder.txt": "" });
  };
  expect(await takes(repo, moveBase)).toBe(true);
  expect(await takes(repo, () => {}, "--base", "HEAD~")).toBe(true);

  const hiddenEdit = () => {
    const { atime, mtime } = statSync(spare.file("src/c.txt"));
    utimesSync(spare.write("src/c.txt", "x\n"), atime, mtime);
  };
  const spoilers = {
    hiddenEdit,
    addedFile: () => spare.write("extra", ""),
    lostFolder: () => rmSync(spare.file("src"), { recursive: true }),
    brokenIndex: () => repo.write(`${SPARE}/git/index`, "junk"),
    attributes: () => repo.commit({ ".gitattributes": "src/* eol=crlf\n" }),
    config: () => repo.git("config", "core.autocrlf", "true"),
    sparseness: () => makeSparse(repo),
  };
  for (const [name, spoil] of Object.entries(spoilers)) expect([name, await takes(repo, spoil)]).toEqual([name, false]);
  expect(await takes(repo, () => repo.commit({ "src/d.txt": "d\n" }))).toBe(true);

  await repo.git("config", "filter.here.smudge", 'cat >/dev/null; basename "$PWD"');
  await repo.git("config", "filter.here.clean", "cat >/dev/null");
  await repo.git("config", "core.splitIndex", "true");
  await repo.commit({ ".gitattributes": "where filter=here\n", where: "" });
  expect(await takes(repo, () => {})).toBe(true);
});

test("a spare holds nothing that git-crypt has decrypted, and its task has all of it", async () => {
  await using lab = new Lab();
  lab.link("git-crypt", requireProgram("git-crypt"));
  const repo = await lab.repo();
  await repo.ok(["git-crypt", "init"]);
  await repo.commit({ ".gitattributes": "*.env filter=git-crypt\n", "keys/a.env": "hunter2\n" });
  await repo.git("config", "filter.git-crypt.smudge", `: >${lab.file("decrypted")}; git-crypt smudge`);
  lab.settings({ spares: 1 });
  // A refill decrypts nothing even for a moment, since it may be killed.
  for (const flag of ["--spares", "--spares", "--yes"]) {
    await repo.json("prepare", flag);
    expect(await repo.run(["grep", "-rl", "hunter2", SPARE])).toMatchObject({ code: 1, stdout: "" });
    expect(lab.exists("decrypted")).toBe(flag === "--yes");
  }
  lab.settings({ spares: 0 });
  expect(await repo.json("new", "a", ...FLAGS)).toMatchObject({ spare: true });
  const task = repo.at(".worktrees/a");
  expect([task.read("keys/a.env"), await task.git("status", "--porcelain")]).toEqual(["hunter2\n", ""]);
  await refilled(repo);
});

test("spares bring their packages, run hooks only for the task, show nowhere, come back, and can be freed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ...(await npmProject(lab)), ".wt-include": ".env\n" });
  const log = (what: string) => `echo "${what} $(basename "$PWD")" >>${lab.file("log")}`;
  const dependencies = [{ install: `${log("install")}; npm ci`, lock: "package-lock.json" }];
  lab.settings({ dependencies, spares: 1 });
  repo.write(".git/hooks/post-checkout", `#!/bin/sh\n${log("hook")}\n`, 0o755);
  repo.write(".env", "old");
  expect(await repo.json("new", "one", ...FLAGS)).toMatchObject({ spare: false });
  await refilled(repo);
  expect((await repo.json("list")).length).toBe(1);
  expect((await repo.git("worktree", "list")).split("\n").length).toBe(2);

  const INDEX = "node_modules/greeting/index.js";
  const { ino } = statSync(repo.file(SPARE, "tree", INDEX));
  repo.write(".env", "new");
  const two = await repo.task("two");
  expect([statSync(two.file(INDEX)).ino, await greeting(two), two.read(".env")]).toEqual([ino, "hello 1.0.0", "new"]);
  expect(lab.read("log")).toBe("hook one\ninstall one\nhook two\n");

  await refilled(repo);
  repo.write(`${SPARE}/tree/${INDEX}`, "damaged");
  expect(await greeting(await repo.task("three"))).toBe("hello 1.0.0");
  await refilled(repo);
  await repo.git("rm", "-q", "package-lock.json");
  await repo.commit({});
  expect(await repo.json("new", "bare", ...FLAGS)).toMatchObject({ spare: true });
  expect(repo.exists(".worktrees/bare/node_modules")).toBe(false);

  // Removal slims a task that was a spare, and a restore makes it whole.
  await two.commit({ "work.txt": "work" });
  const before = await contentsOf(two);
  await repo.json("rm", "two", "--force");
  expect(await repo.json("restore", "two")).toMatchObject({ dropped: [] });
  expect(await contentsOf(two)).toEqual(before);

  await refilled(repo);
  const finding = async (...flags: string[]) =>
    JSON.parse((await repo.wt("doctor", "--json", ...flags)).stdout).checks.find(({ name }) => name === "spares");
  expect(await finding()).toMatchObject({
    status: "ok",
    message: expect.stringMatching(/kB in 1 spare, and \d+ kB of stored/),
  });
  repo.write(`${SPARE}/tree/extra`, "");
  expect(await finding()).toMatchObject({ status: "warning" });
  expect(await finding("--fix")).toBeUndefined();
  expect([repo.exists(SPARE), await greeting(two)]).toEqual([false, "hello 1.0.0"]);
});

test.if(process.platform === "linux")("a spare waits on the file system where tasks are", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.settings({ spares: 1 });
  lab.write("disk/.keep", "");
  const script = `mount -t tmpfs none ../disk && git config wt.dir ../disk && wt prepare --spares >&2 || exit 2
wt new a --no-workspace --json | grep '"spare"'; cat ../disk/a/README.md
wt prepare --spares >&2
# The refill that wt new started may come late, and make one more.
for try in $(seq 20); do wt doctor --fix >&2; left=$(ls -A ../disk); [ "$left" = a ] && break; sleep 0.2; done; echo "$left"`;
  expect(await repo.ok(["unshare", "-Urm", "sh", "-c", script])).toMatch(/"spare": true,?\n# Shop\na$/);
});
