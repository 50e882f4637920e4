import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { dirname } from "node:path";
import { inspectProcess } from "../../../src/platform/process-identity.ts";
import { Lab, requireProgram, until } from "../../support/lab.ts";
import { land } from "./fixtures.ts";

test("a check that changes tracked files fails, though set-up may change them", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "port.txt": "1\n" });
  await (await repo.task("a")).commit({ "a.txt": "broken\n" });
  repo.write(".wt-setup", "echo 2 >port.txt\n", 0o755);
  await repo.ok(["wt", "trust"]);
  const hidden = ["assume-unchanged", "skip-worktree"].map(
    (how) => `git update-index --${how} a.txt; echo fine >a.txt`,
  );
  for (const check of [...hidden, "echo fine >a.txt", "git rm -q a.txt && git commit -qm Hidden", "echo 3 >port.txt"]) {
    expect((await land(repo, "a", "--verify", check, "--verify", "true")).reports).toMatchObject([
      { outcome: "blocked", checks: [{ output: expect.stringContaining("it changed") }, { state: "pending" }] },
    ]);
  }
  expect((await land(repo, "a", "--verify", "touch a.txt built")).code).toBe(0);
});

test("a failed check is tried on the base alone, once for each of its commits", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { bad: "" });
  await (await repo.task("a")).commit({ a: "" });
  await (await repo.task("b")).commit({ worse: "" });
  const check = [
    "--verify",
    "touch built",
    "--verify",
    `echo >>${lab.file("runs")}; test -f built -a ! -f bad -a ! -f worse`,
  ];
  expect((await land(repo, "a", ...check)).reports[0].checks[1]).toMatchObject({
    state: "failed",
    fails_on_base: true,
  });
  expect((await repo.wt("land", "b", ...check)).stdout).toContain("fails on main alone too");
  expect(lab.read("runs")).toHaveLength(3);
  await repo.git("mv", "bad", "good");
  await repo.commit({});
  expect((await land(repo, "b", ...check)).reports[0].checks[1]).not.toHaveProperty("fails_on_base");
  expect(lab.read("runs")).toHaveLength(5);
});

test("checks run in a private folder below no dot folder, no hook runs there, and nothing that they start outlives the landing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ a: "" });
  const pid = (name) => until(name, () => lab.exists(name) && Number(lab.read(name)));
  const escapes = (name) => `setsid sh -c 'echo $$ >${lab.file(name)}; exec sleep 600' >/dev/null 2>&1 &
until [ -s ${lab.file(name)} ]; do sleep 0.05; done`;
  const child = repo.spawn([
    "wt",
    "land",
    "a",
    "--verify",
    `${escapes("first")}; echo $$ >${lab.file("check")}; sleep 600`,
  ]);
  const check = await pid("check");
  child.kill("SIGKILL");
  await until("the check to end", () => inspectProcess(check) === null);

  lab.write(".hidden/keep", "");
  for (const hook of ["post-checkout", "pre-commit", "post-commit", "post-merge"])
    repo.write(`.git/hooks/${hook}`, `#!/bin/sh\necho ${hook} "$PWD" >>${lab.file("hooks")}\n`, 0o755);
  const verify = `case $(pwd -P) in */.*) exit 1;; esac; ls -ld .. | grep ^drwx------ || exit; ${escapes("second")}`;
  await repo.ok(["wt", "land", "a", "--verify", verify], { env: { TMPDIR: lab.file(".hidden") } });
  await lab.ok(["rm", "-r", dirname(repo.read(".git/coppice/parked-site/place"))]);
  expect([inspectProcess(await pid("first")), inspectProcess(await pid("second"))]).toEqual([null, null]);
  expect(lab.read("hooks")).toBe(`post-merge ${repo.path}\n`);
});

test.each(["gitdir:~/../shop/", "onbranch:**"])(
  "every commit follows the identity and signing of includeIf %s",
  async (when) => {
    await using lab = new Lab();
    const repo = await lab.repo();
    await lab.ok(["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", "key"]);
    const work = `[user]\nemail = work@example.com\nsigningKey = ${lab.file("key")}\n[gpg]\nformat = ssh\n[commit]\ngpgSign = true\n`;
    await lab.git(
      "config",
      "--global",
      `includeIf.${when.replace("~/..", lab.path)}.path`,
      lab.write("work.inc", work),
    );
    const task = await repo.task("a");
    for (const method of ["squash", "rebase", "merge"]) {
      await task.commit({ [method]: method });
      await repo.json("land", "a", "--keep", "--method", method);
    }
    await task.commit({ more: "" });
    await repo.json("land", "a", "--keep");
    await repo.json("sync", "a", "--merge");
    await repo.json("unland", "a");
    for (const commit of (await repo.git("rev-list", "main", "wt/a", "--min-parents=1")).split("\n"))
      expect(await repo.git("cat-file", "commit", commit)).toMatch(/^committer Dev <work@example.com>.*\ngpgsig /m);
  },
);

test("git-crypt and LFS files are readable in a task and in the checks, and stay filtered in the base", async () => {
  await using lab = new Lab();
  for (const program of ["git-crypt", "git-lfs"]) lab.link(program, requireProgram(program));
  const repo = await lab.repo();
  await repo.ok(["git-crypt", "init"]);
  await repo.git("lfs", "install", "--local");
  await repo.commit({ ".gitattributes": "*.env filter=git-crypt\n*.bin filter=lfs -text\n", "a.env": "one\n" });
  const task = await repo.task("a");
  expect(task.read("a.env")).toBe("one\n");
  task.write("b.env", "two\n");
  // Git runs the filter again on a file that is no older than the index, on the shelf too.
  const later = new Date(Date.now() + 3_600_000);
  utimesSync(task.file("b.env"), later, later);
  await task.commit({ "c.bin": "three\n" });
  await repo.json("land", "a", "--verify", 'test "$(cat a.env b.env c.bin | xargs)" = "one two three"');
  expect([repo.read("b.env"), repo.read("c.bin")]).toEqual(["two\n", "three\n"]);
  expect(await repo.git("show", "main:b.env", "main:c.bin")).toMatch(/GITCRYPT.*git-lfs/s);
  await repo.json("restore", "a", "--as", "b");
  expect(await repo.json("list")).toMatchObject([{ name: "b", dirty: 0 }]);
  await repo.at(".worktrees/b").commit({ "d.env": "four\n" });
});

test.each(["rm a.txt", "echo mine >new.txt"])(
  "work in the base's checkout during the checks is spared: %s",
  async (work) => {
    await using lab = new Lab();
    const repo = await lab.repo("shop", { "a.txt": "a\n" });
    await (await repo.task("a")).commit({ "a.txt": "theirs\n", "new.txt": "theirs\n" });
    const { code, reports } = await land(repo, "a", "--verify", `cd ${repo.path} && ${work}`);
    expect([code, reports[0].reasons]).toEqual([3, [expect.stringContaining("it would overwrite uncommitted work")]]);
    expect(await repo.git("status", "--porcelain")).toBe(work === "rm a.txt" ? " D a.txt" : "?? new.txt");
  },
);

test("a base that a hook puts back is no landing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ "a.txt": "" });
  repo.write(".git/hooks/post-merge", "#!/bin/sh\ngit reset -q --hard HEAD~\n", 0o755);
  expect((await land(repo, "a")).reports).toMatchObject([
    { outcome: "blocked", removed: false, reasons: [expect.stringContaining("put back at once")] },
  ]);
});
