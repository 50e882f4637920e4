import { expect, test } from "bun:test";
import { readdirSync, renameSync, statSync } from "node:fs";
import * as fc from "fast-check";
import { tryLock } from "../../../src/platform/lock.ts";
import { inspectProcess } from "../../../src/platform/process-identity.ts";
import { contentsOf } from "../../support/contents.ts";
import { Lab, type Place, until } from "../../support/lab.ts";
import { gitWrapper, wrapGit } from "../landing/fixtures.ts";

/** Runs wt with a git that first runs `prelude`. There the real one is $GIT, and $TRAP is a new, private folder. */
async function trapped(repo: Place, prelude: string, ...args: string[]) {
  const trap = repo.lab.at(`trap-${crypto.randomUUID()}`);
  trap.write("git", gitWrapper(prelude), 0o755);
  const env = { PATH: `${trap.path}:${repo.lab.env.PATH}`, TRAP: trap.path };
  return { trap, ...(await repo.run(["wt", ...args], { env })) };
}

/** Runs wt with a git that kills it after its nth call. False once wt needs fewer calls than that. */
async function killedAfterGitCall(repo: Place, nth: number, args: string[]) {
  const script = `n=1; until mkdir "$TRAP/call$n" 2>/dev/null; do n=$((n + 1)); done
"$GIT" "$@"; code=$?
[ $n = ${nth} ] && kill -9 $PPID
: >"$TRAP/call$n/done"; exit $code`;
  const { code, trap } = await trapped(repo, script, ...args);
  await until("git to end", () =>
    [...new Bun.Glob("call*").scanSync({ cwd: trap.path, onlyFiles: false })].every((call) =>
      trap.exists(`${call}/done`),
    ),
  );
  return code === 137;
}

async function workInProgress(repo: Place, name: string) {
  const task = await repo.task(name, "-p", "the brief");
  await task.commit({ [`${name}.txt`]: "committed" });
  task.write("README.md", "staged");
  await task.git("add", ".");
  task.write("README.md", "unstaged");
  task.write(".env", "ignored");
  return task;
}

const FILES = { "README.md": "r", ".gitignore": ".env\n", "src/a.txt": "a" };

test("new, killed after any git call, leaves a whole task or nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const outcomes = new Set();
  for (let nth = 1; await killedAfterGitCall(repo, nth, ["new", `t${nth}`, "--no-workspace"]); nth++) {
    const survived = (await repo.json("list")).some(({ name }) => name === `t${nth}`);
    outcomes.add(survived);
    if (!survived) await repo.task(`t${nth}`);
    expect(await repo.json("show", `t${nth}`)).toMatchObject({ dirty: 0, branch: `wt/t${nth}`, agent: "claude" });
  }
  expect(outcomes.size).toBe(2);
});

test.each([[""], ["locked"], ["locked gitdir"]])(
  "new, killed with git before git has linked its numbered folder of [%s], leaves no such folder",
  async (files) => {
    await using lab = new Lab();
    const repo = await lab.repo();
    await repo.task("a");
    await repo.json("set", "a", "--name", "b");
    const begin = `mkdir .git/worktrees/a1 && cd .git/worktrees/a1 && for file in ${files}; do : >$file; done`;
    const script = `case "$*" in *"worktree add"*) ${begin}; kill -9 $PPID; exit 1;; esac`;
    await trapped(repo, script, "new", "a", "--no-row");
    expect(readdirSync(repo.file(".git/worktrees")).sort()).toEqual(["a", "a1"]);
    expect(await repo.json("list")).toMatchObject([{ name: "b" }]);
    expect(readdirSync(repo.file(".git/worktrees"))).toEqual(["a"]);
  },
);

test("the undoing of a killed new, killed as it deletes git's folder, is finished", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const script = 'case "$*" in *"worktree add"*) "$GIT" "$@" && kill -9 $PPID; exit;; esac';
  await trapped(repo, script, "new", "a", "--no-row");
  for (let n = 0; n < 2000; n++) repo.write(`.git/worktrees/a/${n}`, "");
  const undoing = repo.spawn(["wt", "list"]);
  for (const end = Date.now() + 60_000; repo.exists(".git/worktrees/a/gitdir") && Date.now() < end; );
  undoing.kill("SIGKILL");
  await undoing.exited;
  expect([await repo.json("list"), readdirSync(repo.file(".git/worktrees"))]).toEqual([[], []]);
});

test.each(["rm", "restore"])("%s, killed after any git call, loses nothing", async (verb) => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const task = await workInProgress(repo, "work");
  const before = await contentsOf(task);
  let nth = 0;
  for (let killed = true; killed; ) {
    if (verb === "restore") await repo.json("rm", "work", "--force");
    killed = await killedAfterGitCall(repo, ++nth, verb === "rm" ? ["rm", "work", "--force"] : ["restore", "work"]);
    if ((await repo.json("list")).length === 0) await repo.json("restore", "work");
    expect(await contentsOf(task)).toEqual(before);
    expect([(await repo.json("show", "work")).brief, await repo.json("restore")]).toEqual(["the brief", []]);
  }
  expect(nth).toBeGreaterThan(4);
});

test("a killed rm is undone if the task got a commit just before it left, and finished if the branch is another", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const killed = async (name: string, cases: string) => {
    await (await repo.task(name)).commit({ [name]: "" });
    const script = `case "$*" in ${cases} kill -9 $PPID; exit 1;; esac`;
    await trapped(repo, script, "rm", name, "--force");
    return (await repo.wt("list")).stderr;
  };
  const late = '*"update-ref --stdin"*) "$GIT" -C .worktrees/a commit -qm Late --allow-empty;;';
  expect(await killed("a", `${late} *"update-ref -d"*)`)).toContain("Undid the interrupted removal");
  expect(await repo.json("show", "a")).toMatchObject({ ahead: 2, dirty: 0 });
  const anew = '"$GIT" branch -qD wt/b; "$GIT" branch wt/b main;';
  expect(await killed("b", `*"update-ref -d"*) ${anew}`)).toContain("Finished the interrupted removal");
});

test("a lock that was there before wt's git was killed stays", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("a");
  repo.write(".git/config.lock", "");
  const hook = '#!/bin/sh\ngrep -q refs/heads/wt/a && rm "$0" && kill -9 $PPID\nexit 0\n';
  repo.write(".git/hooks/reference-transaction", hook, 0o755);
  await repo.wt("rm", "a");
  await repo.json("list");
  expect([repo.exists(".git/hooks/reference-transaction"), repo.exists(".git/config.lock")]).toEqual([false, true]);
});

test("a name that a killed restore was to take is not given away while another command recovers that", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  await workInProgress(repo, "old");
  await repo.json("rm", "old", "--force");
  const script = 'case "$*" in *"wt restore refs/heads/wt/new"*) kill -9 $PPID; exit 1;; esac';
  expect((await trapped(repo, script, "restore", "old", "--as", "new")).code).toBe(137);

  const recovering = tryLock(repo.file(".git/coppice/locks/task-old"));
  const making = repo.wt("new", "new", "--no-row");
  await Promise.race([making, Bun.sleep(1000)]);
  recovering[Symbol.dispose]();
  expect((await making).code).not.toBe(0);
  expect(repo.read(".worktrees/new/README.md")).toBe("unstaged");
});

test("a task whose folder was renamed is joined again without a write in it, which another command may be making", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("a");
  renameSync(repo.file(".worktrees/a"), repo.file(".worktrees/b"));
  const link = () => statSync(repo.file(".worktrees/b/.git")).ctimeMs;
  const before = link();
  for (const tasks of await Promise.all([1, 2, 3].map(() => repo.json("list"))))
    expect(tasks).toMatchObject([{ path: repo.file(".worktrees/b"), missing: false }]);
  expect(link()).toBe(before);
});

test("prune passes over a task that another command removes while it looks", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("a");
  const script = `case "$*" in *status*--ignored*) (cd /; PATH='${lab.env.PATH}' wt rm a -r '${repo.path}' >&2);; esac`;
  const { stdout } = await trapped(repo, script, "prune", "--json");
  expect(JSON.parse(stdout)).toMatchObject([{ removed: false, reason: expect.stringContaining("has been removed") }]);
});

test("rm of a parent, killed after any git call, leaves its child a base", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("parent")).commit({ a: "1" });
  await repo.task("child", "--base", "parent");
  for (let nth = 1; await killedAfterGitCall(repo, nth, ["rm", "parent", "--force"]); nth++) {
    const tasks = await repo.json("list");
    expect(tasks.find(({ name }) => name === "child").base).toBe(tasks.length === 1 ? "main" : "wt/parent");
    if (tasks.length === 1) await repo.json("restore", "parent");
  }
  expect(await repo.json("list")).toMatchObject([{ name: "child", base: "main" }]);
});

test("twenty mixed commands at once lose nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const names = ["a", "b", "c", "d"];
  const before = [];
  for (const name of names) before.push(await contentsOf(await workInProgress(repo, name)));
  const name = fc.constantFrom(...names);
  const spare = fc.constantFrom("x", "y");
  const command = fc.oneof(
    name.map((task) => ["rm", task, "--force"]),
    name.map((task) => ["restore", task]),
    name.map((task) => ["show", task]),
    spare.map((task) => ["new", task, "--no-workspace"]),
    fc.constantFrom(["list"], ["prune"], ["restore"], ["conflicts"]),
  );
  const numRuns = Number(process.env.ROUNDS ?? 5);
  for (const round of await fc.sample(fc.array(command, { minLength: 20, maxLength: 20 }), { numRuns })) {
    const results = await Promise.all(round.map((args) => repo.wt(...args)));
    const alwaysWork = results.filter((_, at) => round[at].length === 1);
    expect(alwaysWork.filter(({ code }) => code !== 0)).toEqual([]);
    expect(results.filter(({ stderr }) => /WT_DEBUG|interrupted/.test(stderr))).toEqual([]);
  }
  for (const [at, task] of names.entries()) {
    if (!repo.exists(`.worktrees/${task}`)) await repo.json("restore", task);
    expect(await contentsOf(repo.at(".worktrees", task))).toEqual(before[at]);
  }
  await repo.git("fsck", "--no-dangling");
});

test("with a git that has no merge-tree, a squash merge is still found", async () => {
  await using lab = new Lab();
  const lines = "1\n2\n3\n4\n5\n6\n7\n8\n";
  const repo = await lab.repo("shop", { "shared.txt": lines });
  await (await repo.task("alone")).commit({ "a.txt": "a" });
  await (await repo.task("shared")).commit({ "shared.txt": `0\n${lines}` });
  await repo.commit({ "a.txt": "a", "shared.txt": `0\n${lines}9\n` });
  const merged = async (home) =>
    JSON.parse(await repo.ok(["wt", "list", "--json"], { env: { WT_HOME: lab.file(home) } })).map(
      (task) => task.merged,
    );
  expect(await merged("state-1")).toEqual(["squash", "squash"]);
  wrapGit(lab, "case $1 in version) echo git version 2.34.1; exit;; merge-tree) exit 129;; esac");
  expect(await merged("state-2")).toEqual(["squash", "squash"]);
});

test.each([[true], [false]])(
  "new, killed half way through its checkout, keeps only later work (any: %p)",
  async (any) => {
    await using lab = new Lab();
    const repo = await lab.repo("shop", {
      ".gitattributes": "c filter=trap\n",
      a: "a\n",
      b: "b\n",
      c: "cc\n",
      d: "d\n",
    });
    await repo.git("config", "filter.trap.smudge", "printf c >c; kill -9 0");
    await Bun.spawn(["wt", "new", "x", "--no-row"], { cwd: repo.path, env: lab.env, detached: true }).exited;
    await repo.git("config", "--unset", "filter.trap.smudge");
    const task = repo.at(".worktrees/x");
    expect([task.read("c"), task.exists("d")]).toEqual(["c", false]);
    if (any) for (const file of ["b", "new/file"]) task.write(file, "mine\n");

    expect((await repo.json("list")).length).toBe(any ? 1 : 0);
    if (!any) await repo.task("x");
    expect(await task.git("status", "--porcelain")).toBe(any ? " M b\n?? new/" : "");
    await task.commit({ e: "git has no lock left" });
  },
);

test("new, killed while git makes its branch, leaves no branch and no git at work", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const script = `#!/bin/sh\nrm "$0"; kill -9 "$(cat ${lab.file("pid")})"; sleep 1; : >${lab.file("woke")}\n`;
  repo.write(".git/hooks/reference-transaction", script, 0o755);
  const args = ["sh", "-c", `echo $$ >${lab.file("pid")}; exec wt new x --no-row`];
  expect(await repo.spawn(args).exited).toBe(137);
  expect([await repo.json("list"), lab.exists("woke")]).toEqual([[], true]);
  expect([await repo.git("branch", "--list", "wt/*"), repo.exists(".worktrees")]).toEqual(["", false]);
  await repo.task("x");
});

test.each([[["rm", "--force"]], [["set", "--name", "b"]]])(
  "%p waits while another command recovers a killed sync",
  async ([verb, ...flags]) => {
    await using lab = new Lab();
    const repo = await lab.repo("shop", FILES);
    const task = await repo.task("a");
    await task.commit({ a: "a" });
    const base = await repo.commit({ b: "b" });
    const hook = `#!/bin/sh\nrm "$0"; kill -9 "$(cat ${lab.file("pid")})"; sleep 1\n`;
    repo.write(".git/hooks/pre-rebase", hook, 0o755);
    expect(await repo.spawn(["sh", "-c", `echo $$ >${lab.file("pid")}; exec wt sync a`]).exited).toBe(137);

    const recovering = tryLock(repo.file(".git/coppice/locks", `task-${encodeURIComponent("checkout:/worktrees/a")}`));
    const command = repo.wt(verb, "a", ...flags);
    await until(
      "the rebase to end",
      async () => (await repo.run(["git", "rev-parse", "wt/a^"])).stdout.trim() === base,
    );
    await Bun.sleep(1500);
    expect(task.exists()).toBe(true);
    recovering[Symbol.dispose]();
    expect([(await command).code, task.exists()]).toEqual([0, false]);
    expect((await repo.wt("list")).stderr).not.toContain("interrupted");
  },
);

test("a task that is removed while another command reads the tasks is not found anew", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  for (const name of ["a", "b"]) await repo.task(name);
  const [first, second] = readdirSync(repo.file(".git/worktrees"));
  // A worktree made by hand has the tasks read twice. A pipe in place of an id holds up each reading.
  await repo.git("worktree", "add", "-q", lab.file("by-hand"));
  const pipe = repo.file(".git/worktrees", first, "coppice/id");
  const script = `id=$(cat "$0"); rm "$0"; mkfifo "$0" "$0.next"; echo ready
{ mv "$0.next" "$0"; echo "$id"; } >"$0"
{ mv "$1" "$2"; rm "$0"; echo "$id" >"$0"; echo "$id"; } >"$0"`;
  const removal = repo.spawn(["sh", "-c", script, pipe, repo.file(".git/worktrees", second), lab.file("shelf")]);
  await removal.stdout.getReader().read();
  const names = (await repo.json("list")).map(({ name }) => name);
  expect([await removal.exited, names.sort()]).toEqual([0, [first, "by-hand"]]);
  expect(repo.exists(`.git/worktrees/${second}`)).toBe(false);
});

test("a creation is not undone while its command, which has lost its lock, is still ending", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  await repo.task("other");
  const [path, commit] = [repo.file(".worktrees/late"), await repo.git("rev-parse", "HEAD")];
  const script = 'sleep 1; git worktree add --quiet --no-checkout -b wt/late "$0"';
  const ending = Bun.spawn(["sh", "-c", script, path], { cwd: repo.path, env: lab.env });
  const note = { change: "create", path, newBranch: "wt/late", commit, by: inspectProcess(ending.pid) };
  repo.write(".git/coppice/pending/late.json", JSON.stringify(note));

  expect((await repo.wt("new", "next", "--no-row")).stderr).toContain('Undid the interrupted creation of "late"');
  expect(await ending.exited).toBe(0);
  expect(repo.exists(".worktrees/late")).toBe(false);
  expect(await repo.git("branch", "--list", "wt/late")).toBe("");
});

test.each(["show", "diff"])("%s says so when its task is removed while it reads", async (command) => {
  await using lab = new Lab();
  const repo = await lab.repo();
  (await repo.task("a")).write("draft", "");
  const remove = `(cd /; PATH='${lab.env.PATH}' wt rm a --force -r '${repo.path}' >/dev/null 2>&1)`;
  const result = await trapped(repo, `case "$*" in *write-tree*) ${remove};; esac`, command, "a");
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('"a" has been removed') });
});
