// Kept work is whole, and depends on nothing that git or a package manager may clear away.
import { expect, test } from "bun:test";
import { chmodSync, cpSync, mkdtempSync, renameSync, rmSync, statSync, truncateSync } from "node:fs";
import { contentsOf, filesOf, layoutOf } from "../../support/contents.ts";
import { Lab, type Place, requireProgram, until } from "../../support/lab.ts";

const FILES = { ".gitignore": ".venv/\nnode_modules/\ntarget/\n", "a.txt": "one\n", "src/b.txt": "b\n" };

/** A process in a task that runs `script` when told to, after `prepare`. */
async function lingering(task: Place, prepare: string, script: string) {
  const go = task.lab.file("go");
  const child = task.spawn([
    "sh",
    "-ec",
    `${prepare}; : >"$0.ready"; until [ -e "$0" ]; do sleep 0.02; done; ${script}`,
    go,
  ]);
  await until("the process to start", () => task.lab.exists("go.ready"));
  return () => {
    task.lab.write("go", "");
    return child.exited;
  };
}

function otherFileSystem(lab: Lab) {
  const place = lab.at(mkdtempSync(process.platform === "linux" ? "/dev/shm/coppice-" : lab.file("other-")));
  lab.defer(() => lab.ok(["rm", "-rf", place.path]));
  return place;
}

test.each(["this", "another"])(
  "what a process writes after the removal comes back, on %s file system",
  async (which) => {
    await using lab = new Lab();
    const repo = await lab.repo("shop", { ...FILES, "log.txt": "old\n" });
    if (which === "another") await repo.git("config", "wt.dir", otherFileSystem(lab).path);
    const task = await repo.task("work");
    const script = "echo two >>../a.txt; echo new >c.txt; echo line >&3; ! git commit -qam Late";
    const write = await lingering(task, "exec 3>>log.txt; cd src", script);
    await repo.json("rm", "work");
    const namesake = await repo.task("work");
    expect(await write()).toBe(0);
    const old = repo.at((await repo.json("restore", "work", "--as", "old")).path);
    expect(["a.txt", "src/c.txt", "log.txt"].map((name) => old.read(name))).toEqual([
      "one\ntwo\n",
      "new\n",
      "old\nline\n",
    ]);
    expect(await namesake.git("log", "--format=%s")).toBe("Start");
  },
);

test.if(process.platform === "linux")("so does a write by a process that only has a file of it open", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  const write = await lingering(task, "exec 3>>a.txt; cd /", "echo two >&3");
  await repo.json("rm", "work");
  expect(await write()).toBe(0);
  await repo.json("restore", "work");
  expect(task.read("a.txt")).toBe("one\ntwo\n");
});

test("a task that was in use is slimmed later, and a file written on the shelf is not replaced", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const [task] = [await repo.task("work"), await repo.task("next")];
  const leave = await lingering(task, ":", "mkdir node_modules; echo late >node_modules/x");
  task.write("node_modules/x", "installed");
  const tree = repo.at(".git/coppice/kept", (await repo.json("rm", "work")).kept.id, "tree");
  expect(tree.exists("src")).toBe(true);
  await leave();
  await repo.json("rm", "next");
  expect([tree.exists("src"), tree.read("node_modules/x")]).toEqual([false, "late\n"]);
  tree.write("a.txt", "late\n");
  await repo.json("restore", "work");
  expect([task.read("a.txt"), await task.git("status", "--porcelain")]).toEqual(["late\n", " M a.txt"]);
});

test("what git does not see comes back: filtered lines, line endings and modes, under any umask", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", {
    ...FILES,
    ".gitattributes": "*.nb filter=strip\n*.txt text\n",
    "n.nb": "code\n",
    "keys/k": "k",
  });
  await repo.git("config", "filter.strip.clean", "sed /^OUT/d");
  await repo.git("worktree", "add", "-q", "-b", "hand", ".worktrees/hand");
  await repo.task("made");
  for (const name of ["hand", "made"]) {
    const task = repo.at(".worktrees", name);
    chmodSync(task.file("keys"), 0o750);
    await task.commit({ "n.nb": "more code\nOUT results\n", "a.txt": "one\r\n" });
    const before = [await contentsOf(task), statSync(task.file("keys")).mode, statSync(task.file("src")).mode];
    await repo.json("rm", name, "--discard-commits");
    await repo.ok(["sh", "-c", `umask 077; wt restore ${name}`]);
    expect([await contentsOf(task), statSync(task.file("keys")).mode, statSync(task.file("src")).mode]).toEqual(before);
  }
});

test("a dependency folder that holds a repository, or a tracked file, is kept", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  await task.git("init", "-q", ".venv/src/pkg");
  await task.at(".venv/src/pkg").commit({ "fix.py": "mine" });
  task.write("node_modules/patched.js", "staged");
  await task.git("add", "-f", "node_modules/patched.js");
  task.write("node_modules/patched.js", "edited");
  const before = filesOf(task.path);
  for (const path of ["src/node_modules/x.js", "target/CACHEDIR.TAG"]) task.write(path, "");
  expect((await repo.json("rm", "work", "--force")).dropped).toEqual(["src/node_modules", "target"]);
  await repo.json("restore", "work");
  expect(filesOf(task.path)).toEqual(before);
});

test("special files and odd names cross file systems, and a task that cannot be copied is kept where it is", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const elsewhere = otherFileSystem(lab);
  await repo.git("config", "wt.dir", elsewhere.path);
  const task = await repo.task("work");
  const odd = process.platform === "linux" ? String.raw`echo x >"$(printf 'caf\351')"` : ":";
  await task.ok(["sh", "-ec", `mkfifo dev.pipe; ${odd}; echo y >one; ln one two; mkdir -m 500 sealed`]);
  const listing = () => task.ok(["sh", "-c", "ls -lbA | sed 1d | awk '{ print $1, $2, $NF }'"]);
  const before = await listing();
  await repo.json("rm", "work", "--force");
  expect(await elsewhere.ok(["ls", "-A"])).toBe("");
  await repo.json("restore", "work");
  expect(await listing()).toBe(before);

  lab.bin.write("cp", '#!/bin/sh\nmkdir "$4"; echo "cp: No space left on device" >&2; exit 1\n', 0o755);
  await repo.json("rm", "work", "--force");
  await repo.json("restore", "work");
  expect(await listing()).toBe(before);
  await repo.json("rm", "work", "--force", "--purge");
  expect(await elsewhere.ok(["ls", "-A"])).toBe("");
});

test("all that git's own state names survives gc, and fsck stays clean", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  const amended = await task.commit({ "draft.txt": "first try" });
  await task.git("reset", "-q", "--hard", "HEAD~");
  await task.git("update-ref", "refs/worktree/mark", await task.git("commit-tree", "-m", "Mark", "HEAD^{tree}"));
  await task.commit({ "a.txt": "mine\n" });
  await repo.commit({ "a.txt": "theirs\n" });
  await task.run(["git", "merge", "main"]);
  task.write("a.txt", "both\n");
  await task.git("add", "a.txt");
  await task.git("write-tree");
  task.write("src/intended.txt", "i");
  await task.git("add", "-N", "src/intended.txt");
  const state = async () => [
    await contentsOf(task),
    await task.git("reflog", "HEAD"),
    await task.git("log", "refs/worktree/mark"),
  ];
  const before = await state();
  await repo.json("rm", "work", "--force");
  await repo.git("gc", "-q", "--prune=now");
  await repo.git("fsck", "--no-dangling");
  await repo.json("restore", "work");
  expect(await state()).toEqual(before);
  expect(await task.git("log", "-g", "--format=%H", "wt/work")).toContain(amended);
  expect(await task.run(["git", "fsck", "--no-dangling"])).toEqual({ code: 0, stdout: "", stderr: "" });
  await repo.git("gc", "-q");
});

test("the sides of a resolved conflict survive gc, though nothing is staged", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  const side = await task.git("hash-object", "-w", lab.write("side", "only in the index\n"));
  await task.ok(["git", "update-index", "--index-info"], { input: `0 ${side}\ta.txt\n100644 ${side} 3\ta.txt\n` });
  await task.git("add", "a.txt");
  await repo.json("rm", "work");
  await repo.git("gc", "-q", "--prune=now");
  expect(await repo.git("cat-file", "blob", side)).toBe("only in the index");
});

test("work that the first release kept comes back sound, though gc took what it had not pinned", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("work");
  await task.commit({ "draft.txt": "first try" });
  await task.git("reset", "-q", "--hard", "HEAD~");
  task.write("intended.txt", "i");
  await task.git("add", "-N", "intended.txt");
  const shelf = repo.at(".git/coppice/kept", (await repo.json("rm", "work", "--force")).kept.id);
  shelf.write("manifest.json", JSON.stringify({ ...JSON.parse(shelf.read("manifest.json")), umask: undefined }));
  rmSync(shelf.file("reflog"));
  const pins = (await repo.git("for-each-ref", "--format=%(refname)", "refs/coppice/kept")).split("\n");
  for (const pin of pins) if (!pin.endsWith("/branch")) await repo.git("update-ref", "-d", pin);
  await repo.git("gc", "-q", "--prune=now");
  await repo.json("restore", "work");
  expect(await task.run(["git", "fsck", "--no-dangling"])).toEqual({ code: 0, stdout: "", stderr: "" });
});

test("LFS content survives git lfs prune", async () => {
  await using lab = new Lab();
  lab.link("git-lfs", requireProgram("git-lfs"));
  const repo = await lab.clone("shop", { ".gitattributes": "*.bin filter=lfs -text\n" });
  await repo.git("lfs", "install", "--local");
  const task = await repo.task("work");
  for (const version of ["first", "second"]) await task.commit({ "y.bin": version });
  task.write("y.bin", "staged");
  await task.git("add", ".");
  task.write("y.bin", "unstaged");
  await repo.json("rm", "work", "--force");
  await repo.git("lfs", "prune");
  await repo.json("restore", "work");
  const versions = ["HEAD~:y.bin", "HEAD:y.bin", ":y.bin"].map((name) => task.git("cat-file", "--filters", name));
  expect([...(await Promise.all(versions)), task.read("y.bin")]).toEqual(["first", "second", "staged", "unstaged"]);
});

test.each([
  ["rebase --merge main", "rebase --abort"],
  ["rebase --apply main", "rebase --abort"],
  ["bisect start HEAD HEAD~2", "bisect reset"],
  ["switch --detach main", "switch -"],
])("after git %s and restore --as, git %s returns to the new branch", async (start, end) => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  await task.commit({ "a.txt": "mine\n" });
  const tip = await task.commit({ "c.txt": "c" });
  const main = await repo.commit({ "a.txt": "theirs\n" });
  await task.run(["git", ...start.split(" ")]);
  await repo.json("rm", "work", "--force");
  await repo.task("work");
  const old = repo.at((await repo.json("restore", "work", "--as", "old")).path);
  await old.git(...end.split(" "));
  expect(await old.git("branch", "--show-current")).toBe("wt/old");
  expect(await repo.git("rev-parse", "wt/old", "wt/work")).toBe(`${tip}\n${main}`);
});

test("after restore --as, a submodule is still the task's own", async () => {
  await using lab = new Lab();
  const [repo, library] = [await lab.repo(), await lab.repo("library")];
  const submodule = ["-c", "protocol.file.allow=always", "submodule", "--quiet"];
  await repo.git(...submodule, "add", library.path, "vendor/lib");
  await repo.commit({});
  const make = async () => {
    const task = await repo.task("work");
    await task.git(...submodule, "update", "--init");
    return task.at("vendor/lib");
  };
  const commit = await (await make()).commit({ "fix.txt": "mine" });
  await repo.json("rm", "work", "--force");
  await make();
  const inner = repo.at((await repo.json("restore", "work", "--as", "old")).path, "vendor/lib");
  expect(await inner.git("rev-parse", "--show-toplevel", "HEAD")).toBe(`${inner.path}\n${commit}`);
});

test("a task that was on another branch comes back at its commit when that branch has moved", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("work");
  await task.git("switch", "-qc", "side");
  const commit = await task.commit({ "a.txt": "a" });
  await repo.json("rm", "work", "--force");
  await repo.git("branch", "-f", "side", "main");
  expect(await repo.json("restore", "work")).toMatchObject({ dirty: 0, checkout_branch: null });
  expect(await task.git("rev-parse", "HEAD")).toBe(commit);
});

test.each(["moved", "copied"])("in a repository that was %s, kept work comes back inside it", async (how) => {
  await using lab = new Lab();
  const repo = await lab.repo();
  (await repo.task("work")).write("draft.txt", "d");
  await repo.json("rm", "work", "--force");
  if (how === "moved") renameSync(repo.path, lab.file("store"));
  else cpSync(repo.path, lab.file("store"), { recursive: true });
  await lab.at("store").json("restore", "work");
  expect([lab.read("store/.worktrees/work/draft.txt"), repo.exists(".worktrees/work")]).toEqual(["d", false]);
});

test("kept work from beside a repository follows when the folder of both is moved", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("old/shop");
  await repo.git("worktree", "add", "-q", "../work");
  await repo.json("rm", "work");
  renameSync(lab.file("old"), lab.file("new"));
  expect((await lab.at("new/shop").json("restore", "work")).path).toBe(lab.file("new/work"));
});

test("a damaged entry is named, spoils no other, and can be purged", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const shelves: Record<string, Place> = {};
  for (const name of ["cut", "odd", "bare", "whole"]) {
    (await repo.task(name)).write("draft.txt", name);
    shelves[name] = repo.at(".git/coppice/kept", (await repo.json("rm", name, "--force")).kept.id);
  }
  truncateSync(shelves.cut.file("manifest.json"), 40);
  shelves.odd.write("manifest.json", '{ "record": 7 }');
  rmSync(shelves.bare.file("tree"), { recursive: true });
  expect((await repo.wt("restore")).stderr).toContain(shelves.cut.file("manifest.json"));
  for (const name of ["cut", "odd", "bare"]) {
    expect(await repo.wt("restore", name)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(shelves[name].path),
    });
  }
  expect(shelves.cut.read("tree/draft.txt")).toBe("cut");
  expect(await repo.json("restore", "whole")).toMatchObject({ dirty: 1 });
  await repo.json("restore", "--purge", "--all");
  expect([await repo.ok(["ls", ".git/coppice/kept"]), await repo.git("for-each-ref", "refs/coppice")]).toEqual([
    "",
    "",
  ]);
});

test("a hook that rejects the branch's change leaves rm and restore undone", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await repo.task("work");
  await task.commit({ "c.txt": "c" });
  const hook = '#!/bin/sh\n[ "$1" = prepared ] && [ -e ../closed ] && grep -q refs/heads/ && exit 1\nexit 0\n';
  repo.write(".git/hooks/reference-transaction", hook, 0o755);
  const before = await contentsOf(task);
  for (const args of [
    ["rm", "work", "--force"],
    ["restore", "work"],
  ]) {
    const layout = await layoutOf(repo);
    lab.write("closed", "");
    expect(await repo.wt(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining("hook") });
    expect(await layoutOf(repo)).toEqual(layout);
    expect(await repo.wt("list", "--json")).toMatchObject({ code: 0, stderr: "" });
    rmSync(lab.file("closed"));
    await repo.json(...args);
  }
  expect(await contentsOf(task)).toEqual(before);
});

test.if(process.platform === "linux")("however little room the disk has, rm and restore lose nothing", async () => {
  await using lab = new Lab();
  const script = `mount -t tmpfs -o size=4m none disk && cd disk && git init -q shop && cd shop || exit 2
head -c 30000 /dev/urandom >big; echo a >a.txt; git add .; git commit -qm Start
wt new work --no-workspace >/dev/null 2>&1; task=.worktrees/work
echo b >$task/b.txt; git -C $task add .; git -C $task commit -qm Work; echo draft >$task/a.txt
for spare in 0 4 8 12 16 20 28 36 48 64 96; do for verb in "rm work --force" "restore work"; do
  cat /dev/zero >../filler 2>/dev/null; truncate -s -\${spare}K ../filler
  wt $verb >/dev/null 2>&1; echo "\${verb%% *} $?"
  rm ../filler; wt list >/dev/null 2>&1
  case $verb in rm*) [ ! -e $task ] ;; *) [ -e $task ] ;; esac || wt $verb >/dev/null || exit 1
done
cmp big $task/big && [ "$(git -C $task status -sb)" = "$(printf '## wt/work\\n M a.txt')" ] || exit 1
done; git fsck --no-dangling; find .git -name '*.lock'`;
  lab.write("disk/.keep", "");
  const outcomes = (await lab.ok(["unshare", "-Urm", "sh", "-c", script])).split("\n");
  expect(new Set(outcomes)).toEqual(new Set(["rm 0", "rm 1", "restore 0", "restore 1"]));
});

test("an edit of the same size, in the second of the index, still shows after a restore", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("tax");
  await repo.git("config", "core.trustctime", "false");
  const stamp = (path) => task.ok(["touch", "-t", "202001010000", path]);
  await stamp(task.write("a", "1\n"));
  await task.commit({});
  await stamp(task.write("a", "2\n"));
  await stamp(await task.git("rev-parse", "--git-path", "index"));
  await repo.json("rm", "tax", "--force");
  await repo.json("restore", "tax");
  expect(await task.git("status", "--porcelain")).toBe(" M a");
});

test("the locks of a git that ran during the removal do not come back", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("a");
  const locks = ["HEAD", "REBASE_HEAD", "logs/HEAD"].map((name) => repo.write(`.git/worktrees/a/${name}.lock`, ""));
  await repo.json("rm", "a", "--force");
  await repo.json("restore", "a");
  expect(locks.filter((lock) => repo.exists(lock))).toEqual([]);
  await task.commit({ "a.txt": "" });
});
