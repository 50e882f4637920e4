import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { Lab } from "../../support/lab.ts";
import { filesOn, land, lines } from "./fixtures.ts";

const COMMANDS = [["land"], ["sync"], ["sync", "--merge"]];

/** `place` is the checkout that the command writes, and that gains files 1.big to 3.big and loses `old`. */
async function aboutToWrite(lab: Lab, verb: string) {
  const repo = await lab.repo("shop", { ".gitattributes": "*.big filter=trap\n", "both.txt": lines(), old: "old\n" });
  const task = await repo.task("a");
  const [place, source] = verb === "land" ? [repo, task] : [task, repo];
  await place.commit({ "both.txt": lines({ 1: "here" }) });
  rmSync(source.file("old"));
  await source.commit({
    "both.txt": lines({ 20: "there" }),
    "d/1.big": "one\n",
    "d/2.big": "two\n",
    "d/3.big": "three\n",
  });
  const state = async () => [await place.git("status", "--porcelain=v2", "--branch"), await place.git("status")];
  const isDone = async () => {
    expect([place.read("d/3.big"), place.read("both.txt"), place.exists("old")]).toEqual([
      "three\n",
      lines({ 1: "here", 20: "there" }),
      false,
    ]);
  };
  return { repo, place, state, isDone };
}

test.each(COMMANDS.map((command) => [command]))(
  "%p is undone when it is killed with its git, and later edits stay",
  async ([verb, ...flags]) => {
    await using lab = new Lab();
    const { repo, place, state, isDone } = await aboutToWrite(lab, verb);
    const before = await state();
    // As a power cut would: one file written, the next begun, and every process gone.
    const trap = `#!/bin/sh
[ "$PWD $1" = "${place.path} d/3.big" ] || exec cat
printf th >d/3.big
for pid in $(cat ${lab.file("pid")}) 0; do kill -9 $pid; done`;
    await repo.git("config", "filter.trap.smudge", `${lab.write("trap", trap, 0o755)} %f`);
    await repo.run(["sh", "-c", `echo $$ >${lab.file("pid")}; exec wt "$@"`, "wt", verb, "a", ...flags]);
    expect(place.read("d/1.big")).toBe("one\n");
    await repo.git("config", "--unset", "filter.trap.smudge");
    place.write("d/2.big", "mine\n");

    // In a task, a command needs no name.
    expect((await place.wt(verb === "sync" ? "show" : "list")).stderr).toContain("Undid the interrupted update");
    expect(place.read("d/2.big")).toBe("mine\n");
    rmSync(place.file("d/2.big"));
    expect(await state()).toEqual(before);
    await repo.json(verb, "a", ...flags);
    await isDone();
  },
);

test.each(COMMANDS.map((command) => [command]))(
  "%p changes nothing when a hook refuses to let the branch move",
  async ([verb, ...flags]) => {
    await using lab = new Lab();
    const { repo, state, isDone } = await aboutToWrite(lab, verb);
    const before = await state();
    const hook = repo.write(".git/hooks/reference-transaction", "#!/bin/sh\n! grep -q refs/heads/\n", 0o755);
    expect((await repo.wt(verb, "a", ...flags)).code).not.toBe(0);
    expect(await state()).toEqual(before);
    rmSync(hook);
    await repo.json(verb, "a", ...flags);
    await isDone();
  },
);

test.if(process.platform === "linux")("however little room the disk has, land and sync can be run again", async () => {
  await using lab = new Lab();
  const script = `mount -t tmpfs -o size=8m none disk && cd disk && git init -q shop && cd shop || exit 2
git commit -qm Start --allow-empty; wt new other --no-workspace >/dev/null 2>&1
for spare in 0 40 150 260; do
  wt new a --no-workspace >/dev/null 2>&1
  for n in 1 2 3; do yes $spare $n | head -c 100000 >.worktrees/a/f$n; done
  git -C .worktrees/a add .; git -C .worktrees/a commit -qm Work
  for verb in "land a" "sync other"; do
    cat /dev/zero >../filler 2>/dev/null; truncate -s -\${spare}K ../filler
    wt $verb >/dev/null 2>&1 && echo done || echo failed
    rm ../filler; wt $verb >/dev/null || exit 1
  done
  [ -z "$(git status -s; git -C .worktrees/other status -s)" ] && grep -q "^$spare 3" .worktrees/other/f3 || exit 1
done; find .git -name '*.lock'`;
  lab.write("disk/.keep", "");
  const outcomes = (await lab.ok(["unshare", "-Urm", "sh", "-c", script])).split("\n");
  expect([outcomes[0], outcomes.length]).toEqual(["failed", 8]);
});

test.each([[[]], [["--merge"]]])("sync %p overwrites no file that git does not hold", async (flags) => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitignore": "local.json\nout/\ncache\n" });
  const task = await repo.task("a");
  const head = await task.commit({ a: "" });
  const mine = ["local.json", "out/report", "cache/data", "REPORT.md"];
  for (const path of mine) task.write(path, "mine\n");
  for (const path of ["local.json", "out/report", "cache", "REPORT.md"]) repo.write(path, "theirs\n");
  await repo.git("add", "-f", "local.json", "out", "cache");
  await repo.commit({});
  expect(await repo.wt("sync", "a", ...flags)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("REPORT.md, cache, local.json"),
  });
  expect([await task.git("rev-parse", "HEAD"), ...mine.map((path) => task.read(path))]).toEqual([
    head,
    ...mine.map(() => "mine\n"),
  ]);
});

test("a rebase does not replay a file over the ignored one that has taken its place", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("a");
  await task.commit({ ".env": "old\n" });
  await task.git("rm", "-q", "--cached", ".env");
  await task.commit({ ".gitignore": ".env\n", ".env": "mine\n" });
  await repo.commit({ news: "" });
  expect((await repo.wt("sync", "a")).code).toBe(3);
  await repo.json("sync", "a", "--merge");
  expect(task.read(".env")).toBe("mine\n");
});

test.each([[[]], [["--merge"]]])("sync %p keeps notes and what set-up did to tracked files", async (flags) => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { port: "1\n", config: lines(), clash: "1\n" });
  repo.write(".wt-setup", "echo 2 >port; echo 2 >clash; sed -i.bak '1s/.*/set up/' config; rm config.bak\n", 0o755);
  await repo.commit({});
  await repo.ok(["wt", "trust"]);
  const task = await repo.task("a");
  task.write("a", "");
  await task.git("add", "a");
  await task.git("commit", "-qm", "A");
  task.write("REPORT.md", "note\n");
  await repo.commit({ config: lines({ 20: "main" }), clash: "3\n" });
  expect(await repo.wt("sync", "a", ...flags)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("did to clash no longer"),
  });
  expect(["port", "config", "clash", "REPORT.md"].map((path) => task.read(path))).toEqual([
    "2\n",
    lines({ 0: "set up", 20: "main" }),
    "3\n",
    "note\n",
  ]);
  expect((await land(repo, "a")).reports).toMatchObject([{ removed: true }]);
  expect([await filesOn(repo), repo.read("port")]).toEqual([[".wt-setup", "a", "clash", "config", "port"], "1\n"]);
});

test.each([[[]], [["--merge"]]])("when only wt is killed, the git of sync %p goes on to the end", async (flags) => {
  await using lab = new Lab();
  const { repo, place, isDone } = await aboutToWrite(lab, "sync");
  await repo.git("config", "filter.trap.smudge", `kill -9 -$(cat ${lab.file("pid")}) 2>/dev/null; sleep 0.1; cat`);
  const script = `echo $$ >${lab.file("pid")}; exec wt sync a "$@"`;
  expect((await repo.run(["setsid", "-w", "sh", "-c", script, "wt", ...flags])).stdout).toBe("");
  expect((await place.wt("sync")).stdout).toBe("a is up to date with main\n");
  await isDone();
});

test.each([
  ["pre-rebase", []],
  ["prepare-commit-msg", []],
  ["pre-merge-commit", ["--merge"]],
])("sync changes nothing when %s refuses", async (hook, flags) => {
  await using lab = new Lab();
  const { repo, state } = await aboutToWrite(lab, "sync");
  const before = await state();
  repo.write(`.git/hooks/${hook}`, "#!/bin/sh\nexit 1\n", 0o755);
  expect((await repo.wt("sync", "a", ...flags)).code).toBe(1);
  expect(await state()).toEqual(before);
});

test("what set-up changed outlasts a sync that is refused, and one that stops at a conflict", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { port: "1\n", cart: "1\n" });
  repo.write(".wt-setup", "echo 2 >port\n", 0o755);
  await repo.ok(["wt", "trust"]);
  const task = await repo.task("a");
  task.write("cart", "mine\n");
  await task.git("commit", "-qm", "Mine", "cart");
  await repo.commit({ cart: "theirs\n" });
  const hook = repo.write(".git/hooks/pre-rebase", "#!/bin/sh\nexit 1\n", 0o755);
  expect([(await repo.wt("sync", "a")).code, task.read("port")]).toEqual([1, "2\n"]);
  rmSync(hook);
  expect((await repo.wt("sync", "a")).stderr).toContain("conflicts with main in cart.\n");
  task.write("cart", "both\n");
  await task.git("add", "cart");
  await task.git("-c", "core.editor=true", "rebase", "--continue");
  expect([task.read("port"), await repo.git("stash", "list")]).toEqual(["2\n", ""]);
  expect(await repo.json("list")).toMatchObject([{ behind: 0, dirty: 0 }]);
});

test.each(
  COMMANDS.flatMap((command) => ["filter", "--assume-unchanged", "--skip-worktree"].map((how) => [command, how])),
)("%p overwrites no edit that %s hides from git", async ([verb, ...flags], how) => {
  await using lab = new Lab();
  const { repo, place, isDone } = await aboutToWrite(lab, verb);
  const committed = place.read("both.txt");
  const edited = how === "filter" ? `${committed}secret\n` : committed.slice(0, 50);
  if (how === "filter") {
    repo.write(".git/info/attributes", "both.txt filter=strip\n");
    await repo.git("config", "filter.strip.clean", "grep -v secret");
  } else await place.git("update-index", how, "both.txt");
  place.write("both.txt", edited);
  if (how === "filter") await place.git("add", "both.txt");
  expect(await place.git("status", "--porcelain")).toBe("");

  const { code, stdout, stderr } = await repo.wt(verb, "a", ...flags);
  expect([code, stdout + stderr, place.read("both.txt")]).toEqual([3, expect.stringContaining("both.txt"), edited]);
  rmSync(place.file("both.txt"));
  await place.git("checkout", "--ignore-skip-worktree-bits", "--", "both.txt");
  await repo.json(verb, "a", ...flags);
  await isDone();
});

test.if(process.platform === "linux")("sync spares a file in an ignored folder whose name is not UTF-8", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitignore": "build/\n" });
  const task = await repo.task("a");
  const write = ["sh", "-c", `mkdir build && echo "$0" >"build/$(printf 'caf\\351')"`];
  await repo.ok([...write, "theirs"]);
  await repo.git("add", "--force", "build");
  await repo.commit({});
  await task.ok([...write, "mine"]);
  expect((await repo.wt("sync", "a")).code).toBe(3);
  expect(await task.ok(["sh", "-c", "cat build/*"])).toBe("mine");
});

test("sync and land merge both sides, whatever strategy git is set to prefer", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("config", "pull.twohead", "ours");
  const task = await repo.task("a");
  await task.commit({ a: "a" });
  await repo.commit({ b: "b" });
  await repo.json("sync", "a", "--merge");
  expect(task.read("b")).toBe("b");
  await repo.commit({ c: "c" });
  await repo.json("land", "a");
  expect(await filesOn(repo)).toEqual(["README.md", "a", "b", "c"]);
});
