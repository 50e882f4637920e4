import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { contentsOf, layoutOf } from "../../support/contents.ts";
import { Lab } from "../../support/lab.ts";

const FILES = {
  ".gitignore": ".env\nnode_modules\nnotes/\n",
  ".gitattributes": "*.txt text\n",
  "a.txt": "a\n",
  "b.txt": "b\n",
  "crlf.txt": "c\n",
  "private.txt": "p\n",
  "hidden.txt": "h\n",
  "gone.txt": "g\n",
  "old.txt": "o\n",
  "deep/er/same.txt": "s\n",
};
const refusal = (text) => ({ code: 3, stdout: "", stderr: expect.stringContaining(text) });

test("--force then restore gives back every kind of content, even after git gc", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("it's a #{shop};", FILES);
  const task = await repo.task("work", "-p", "the brief", "--allow", "src/");
  await task.commit({ "new.txt": "committed\n" });
  task.write("a.txt", "staged only\n");
  task.write("crlf.txt", "c\r\n");
  await task.git("add", "a.txt", "crlf.txt");
  task.write("a.txt", "unstaged\n");
  await task.git("mv", "old.txt", "moved.txt");
  task.write("intended.txt", "i");
  await task.git("add", "-N", "intended.txt");
  await task.git("update-index", "--assume-unchanged", "hidden.txt");
  task.write("hidden.txt", "unseen edit\n");
  rmSync(task.file("gone.txt"));
  chmodSync(task.file("private.txt"), 0o600);
  task.write("odd\nname ü.bin", new Uint8Array([0, 255, 13, 10]), 0o755);
  task.write(".env", "SECRET=1");
  task.write("notes/idea.md", "ignored but mine");
  mkdirSync(task.file("empty"));
  symlinkSync("a.txt", task.file("link"));
  await task.git("init", "-q", "nested");
  const before = await contentsOf(task);
  const shown = await repo.json("show", "work");
  task.write("node_modules/x/index.js", "");

  expect(await repo.wt("rm", "work")).toMatchObject(refusal("uncommitted"));
  expect(await repo.wt("rm", "work", "--discard-commits")).toMatchObject(refusal("uncommitted"));
  const { dropped, kept } = await repo.json("rm", "work", "--force");
  expect([dropped, task.exists(), await repo.git("branch", "--list", "wt/*"), await repo.json("list")]).toEqual([
    ["node_modules"],
    false,
    "",
    [],
  ]);
  const shelf = repo.at(".git/coppice/kept", kept.id);
  expect([statSync(shelf.path).mode & 0o777, shelf.exists("tree/deep")]).toEqual([0o700, false]);
  expect(await repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("SECRET");
  await repo.git("reflog", "expire", "--expire=now", "--all");
  await repo.git("gc", "-q", "--prune=now");

  expect(await repo.json("restore")).toMatchObject([{ name: "work", branch: "wt/work" }]);
  await repo.json("restore", "work");
  expect(await contentsOf(task)).toEqual(before);
  expect(await repo.json("show", "work")).toEqual(shown);
  expect([await repo.json("restore"), await repo.git("for-each-ref", "refs/coppice")]).toEqual([[], ""]);
  await repo.json("rm", "work", "--force");
  await repo.json("restore", "work");
  expect(await contentsOf(task)).toEqual(before);
});

test("a rebase stopped on a conflict can be continued after a restore", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  await task.commit({ "a.txt": "mine\n" });
  await repo.commit({ "a.txt": "theirs\n" });
  expect(await repo.wt("sync", "work")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/in a\.txt[\s\S]*--continue.*--abort/),
  });
  expect(await repo.wt("sync", "work")).toMatchObject(refusal("rebase is in progress"));
  const before = await contentsOf(task);
  await repo.json("rm", "work", "--force");
  await repo.git("gc", "-q", "--prune=now");
  await repo.json("restore", "work");
  expect(await contentsOf(task)).toEqual(before);
  task.write("a.txt", "both\n");
  await task.git("add", "a.txt");
  await task.git("-c", "core.editor=true", "rebase", "--continue");
  expect(await repo.json("show", "work")).toMatchObject({ ahead: 1, behind: 0, checkout_branch: "wt/work" });
});

test("a commit on a detached HEAD is refused, and restorable", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("work");
  await task.git("switch", "-q", "--detach");
  const commit = await task.commit({ "a.txt": "a" });
  expect(await repo.wt("rm", "work", "--discard-commits")).toMatchObject(refusal("detached"));
  expect(await repo.json("prune")).toMatchObject([{ name: "work", removed: false }]);
  await repo.json("rm", "work", "--force");
  await repo.git("gc", "-q", "--prune=now");
  expect(await repo.json("restore", "work")).toMatchObject({ checkout_branch: null });
  expect(await task.git("rev-parse", "HEAD")).toBe(commit);
});

test("a squash merge counts, but not with a later commit or an empty change", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [task, empty] = [await repo.task("work"), await repo.task("empty")];
  await task.commit({ "a.txt": "a" });
  await task.commit({ "b.txt": "b" });
  await empty.commit({});
  await repo.git("merge", "-q", "--squash", "wt/work");
  await repo.commit({});
  await task.commit({ "later.txt": "l" });
  expect(await repo.json("list")).toMatchObject([
    { name: "empty", merged: "no" },
    { merged: "no", why: "3 commits not in main" },
  ]);
  expect(await repo.wt("rm", "work")).toMatchObject(refusal("--discard-commits"));
  await task.git("reset", "-q", "--hard", "HEAD~1");
  expect(await repo.json("prune", "--dry-run")).toMatchObject([{ name: "work", removed: false, reason: null }]);
  expect((await repo.json("show", "work")).merged).toBe("squash");
  expect(await repo.json("prune")).toMatchObject([{ name: "work", removed: true }]);
  expect(await repo.json("rm", "empty", "--keep-branch")).toMatchObject({ branch_deleted: false });
});

test("pushed commits are safe until the remote branch vanishes; a remote merge is found by fetching", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const origin = lab.at("shop-origin.git");
  const task = await repo.task("work");
  const commit = await task.commit({ "a.txt": "a" });
  await task.git("push", "-qu", "origin", "HEAD");
  await repo.json("rm", "work");
  await repo.json("restore", "work");
  expect(await task.git("rev-parse", "--abbrev-ref", "@{upstream}")).toBe("origin/wt/work");

  await origin.git("branch", "-D", "wt/work");
  expect(await repo.wt("rm", "work")).toMatchObject(refusal("neither merged nor pushed"));
  await repo.git("fetch", "-q", "--prune");
  await origin.git("update-ref", "refs/heads/main", commit);
  renameSync(origin.path, lab.file("away"));
  expect(await repo.wt("rm", "work")).toMatchObject(refusal("offline"));
  renameSync(lab.file("away"), origin.path);
  expect((await repo.wt("rm", "work")).code).toBe(0);
});

test("a folder deleted by hand is listed, removed alone, and made again by attach", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [one, two] = [await repo.task("one"), await repo.task("two", "-a", "none")];
  await two.commit({ "a.txt": "a" });
  one.write("staged.txt", "s");
  await one.git("add", ".");
  for (const task of [one, two]) rmSync(task.path, { recursive: true });
  expect(await repo.json("list")).toMatchObject([
    { missing: true, dirty: null },
    { missing: true, ahead: 1 },
  ]);
  await repo.json("rm", "one");
  expect(await repo.json("list")).toMatchObject([{ name: "two", missing: true }]);
  await repo.json("attach", "two");
  expect([two.read("a.txt"), await two.git("status", "--porcelain")]).toEqual(["a", ""]);
  await repo.git("gc", "-q", "--prune=now");
  await repo.json("restore", "one");
  expect([one.read("staged.txt"), await one.git("status", "--porcelain")]).toEqual(["s", "A  staged.txt"]);
});

test("nothing is deleted through a link", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  repo.write("node_modules/x/index.js", "kept");
  const task = await repo.task("work");
  symlinkSync(repo.file("node_modules"), task.file("node_modules"));
  await repo.json("rm", "work", "--purge");
  expect([task.exists(), repo.read("node_modules/x/index.js")]).toEqual([false, "kept"]);
  expect([await repo.json("restore"), await repo.git("for-each-ref", "refs/coppice")]).toEqual([[], ""]);
});

test("no flag removes a task from inside it, or one that holds another worktree; a lost base needs --force", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("branch", "release");
  const task = await repo.task("work", "-b", "release");
  expect(await task.wt("rm", "work", "--force")).toMatchObject(refusal("inside"));
  await repo.git("branch", "-D", "release");
  expect(await repo.wt("rm", "work", "--discard-commits")).toMatchObject(refusal("release is gone"));
  await task.git("worktree", "add", "-q", "inner");
  expect(await repo.wt("rm", "work", "--force")).toMatchObject(refusal("holds the worktree"));

  const stranger = await repo.task("stranger");
  await stranger.git("reset", "-q", "--hard", await repo.git("commit-tree", "-m", "Unrelated", "HEAD^{tree}"));
  expect(await repo.json("show", "stranger")).toMatchObject({ merged: "?" });
});

test("a refusal names every cause, and of several tasks none goes; a restored one is off the autopilot", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [clean, task] = [await repo.task("clean"), await repo.task("work")];
  await repo.git("worktree", "lock", task.path);
  task.write("draft.txt", "d");
  expect(await repo.wt("rm", "clean", "work")).toMatchObject(refusal("git has it locked; it has uncommitted changes"));
  expect([clean.exists(), task.exists()]).toEqual([true, true]);

  lab.defer(() => repo.wt("daemon", "stop"));
  expect(await repo.json("set", "clean", "--verify", "true", "--autopilot", "fix")).toMatchObject({ autopilot: "fix" });
  await repo.json("daemon", "stop");
  await repo.json("rm", "clean");
  expect(await repo.json("restore", "clean")).toMatchObject({ autopilot: "off" });
});

test("restore replaces nothing, and --as brings the work back beside a namesake", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const first = await repo.task("work");
  await first.commit({ "a.txt": "a" });
  first.write("draft.txt", "first");
  await repo.json("rm", "work", "--force");
  (await repo.task("work")).write("draft.txt", "second");
  expect(await repo.wt("restore", "work")).toMatchObject(refusal("--as"));
  expect(await repo.json("restore", "work", "--as", "old")).toMatchObject({
    checkout_branch: "wt/old",
    ahead: 1,
    dirty: 1,
  });
  expect([repo.read(".worktrees/old/draft.txt"), repo.read(".worktrees/work/draft.txt")]).toEqual(["first", "second"]);
});

test("if the work cannot be kept, nothing is removed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("work");
  task.write("draft.txt", "d");
  await repo.git("update-ref", "refs/coppice/kept", "HEAD");
  const before = [await contentsOf(task), await layoutOf(repo)];
  expect((await repo.wt("rm", "work", "--force")).code).toBe(1);
  expect([await contentsOf(task), await layoutOf(repo)]).toEqual(before);
});

test("kept work expires by the setting, and --purge drops it now", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  for (const name of ["old", "new"]) await repo.task(name);
  const { kept } = await repo.json("rm", "old");
  expect(Date.parse(kept.expires_at) - Date.parse(kept.removed_at)).toBe(30 * 86_400_000);
  await repo.json("rm", "new");
  const shelf = repo.at(".git/coppice/kept");
  renameSync(shelf.file(kept.id), shelf.file(`${Date.now() - 3 * 86_400_000}-old`));
  expect(await repo.json("restore")).toHaveLength(2);
  lab.settings({ keep_days: 2 });
  expect(await repo.json("restore")).toMatchObject([{ name: "new" }]);
  expect((await repo.wt("restore", "--purge")).code).toBe(2);
  await repo.json("restore", "new", "--purge");
  expect(await repo.json("restore")).toEqual([]);
});

test("a worktree that wt did not make is listed, removed and restored, even on another file system", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const elsewhere = lab.at(mkdtempSync(process.platform === "linux" ? "/dev/shm/coppice-" : lab.file("other-")));
  lab.defer(() => rmSync(elsewhere.path, { recursive: true }));
  const task = elsewhere.at("By Hand");
  await repo.git("worktree", "add", "-q", "-b", "mine", task.path);
  task.write(".env", "x", 0o600);
  const before = await contentsOf(task);
  expect(await repo.json("list")).toMatchObject([{ name: "By Hand", branch: "mine", base: "main", agent: null }]);
  expect(await repo.json("prune")).toEqual([]);
  expect(await repo.json("rm", "By Hand")).toMatchObject({ branch_deleted: false });
  expect(await elsewhere.ok(["ls", "-A"])).toBe("");
  await repo.json("restore", "By Hand");
  expect(await contentsOf(task)).toEqual(before);
});
