import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { layoutOf } from "../../support/contents.ts";
import { Lab, requireProgram, until } from "../../support/lab.ts";

const QUIET = ["--no-workspace", "--no-fetch"];

/** On a loopback of its own, where Linux has one: a port that another test's `wt new` is trying reads as taken. */
async function newApart(repo, name) {
  const apart = ["unshare", "-Urn", "sh", "-c", '"$0" link set lo up && exec "$@"'];
  const prefix = process.platform === "linux" ? [...apart, requireProgram("ip")] : [];
  return JSON.parse(await repo.ok([...prefix, "wt", "new", name, ...QUIET, "--json"]));
}

test("new makes a worktree and branch, and changes no tracked file", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.json("new", "Fix Login", ...QUIET, "-p", "--no-cache is broken\nmore", "-m", "big");
  expect(task).toMatchObject({
    name: "fix-login",
    repo: repo.path,
    path: repo.file(".worktrees/fix-login"),
    branch: "wt/fix-login",
    checkout_branch: "wt/fix-login",
    base: "main",
    ahead: 0,
    behind: 0,
    dirty: 0,
    merged: "yes",
  });
  expect(await repo.git("status", "--porcelain")).toBe("");
  expect(await repo.json("show", "fix-login")).toMatchObject({ task: "--no-cache is broken", model: "big" });
  expect(await repo.at(task.path).ok(["wt", "current"])).toBe("fix-login");
  expect(await lab.ok(["wt", "path", "fix-login", "-r", "shop"])).toBe(task.path);
});

test("a name comes from the brief, or from the time", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  expect((await repo.json("new", ...QUIET, "-p", "Répare l'écran")).name).toBe("repare-lecran");
  expect((await repo.json("new", ...QUIET, "-p", "Répare l'écran")).name).toBe("repare-lecran-2");
  expect((await repo.json("new", ...QUIET, "-p", "修复登录")).name).toMatch(/^task-\d{8}-\d{6}$/);
  expect(await repo.wt("new", "../up")).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot name") });
});

test("twenty creates at once all succeed, each with its own ports", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const results = await Promise.all(Array.from({ length: 20 }, (_, n) => repo.wt("new", `t${n}`, "--no-workspace")));
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(results.map(() => [0, ""]));
  const tasks = await repo.json("list");
  expect(new Set(tasks.map((task) => task.port)).size).toBe(20);
  expect(tasks.map((task) => task.dirty)).toEqual(tasks.map(() => 0));
  expect((await repo.git("branch", "--list")).split("\n")).toHaveLength(21);
});

test("the base is the fresher of the default branch and its upstream, and is never the new branch's upstream", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const seed = lab.at("shop-seed");
  const remote = await seed.commit({ "remote.txt": "r" });
  await seed.git("push", "-q", lab.file("shop-origin.git"), "main");
  await repo.git("switch", "-qc", "elsewhere");

  const behind = await repo.json("new", "behind", "--no-workspace");
  expect(behind).toMatchObject({ base: "origin/main", ahead: 0, behind: 0 });
  expect(await repo.git("rev-parse", "wt/behind")).toBe(remote);
  expect((await repo.run(["git", "rev-parse", "wt/behind@{upstream}"])).code).not.toBe(0);

  await repo.git("switch", "-q", "main");
  await repo.git("merge", "-q", "origin/main");
  const local = await repo.commit({ "local.txt": "l" });
  await repo.git("remote", "set-url", "origin", lab.file("gone.git"));
  expect(await repo.wt("new", "ahead", "--no-workspace")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("offline"),
  });
  expect(await repo.git("rev-parse", "wt/ahead")).toBe(local);
  expect(await repo.json("new", "pinned", ...QUIET, "-b", "origin/main")).toMatchObject({
    base: "origin/main",
    behind: 0,
  });
});

test("--branch and --pr work on what exists, and removal leaves the person's own branch", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  const seed = lab.at("shop-seed");
  await repo.git("branch", "feat/mine");
  expect(await repo.json("new", "--branch", "feat/mine", ...QUIET)).toMatchObject({
    name: "feat-mine",
    branch: "feat/mine",
  });
  expect(await repo.json("rm", "feat-mine")).toMatchObject({ branch_deleted: false });

  await seed.commit({ "a.txt": "a" });
  await seed.git("push", "-q", lab.file("shop-origin.git"), "HEAD:refs/heads/theirs", "HEAD:refs/pull/7/head");
  const fork = await seed.commit({ "b.txt": "b" });
  await seed.git("push", "-q", lab.file("shop-origin.git"), "HEAD:refs/pull/8/head");
  expect(await repo.json("new", "--pr", "7", "--no-workspace")).toMatchObject({
    name: "pr-7",
    branch: "theirs",
    ahead: 1,
  });
  expect(await repo.git("rev-parse", "--abbrev-ref", "theirs@{upstream}")).toBe("origin/theirs");
  expect(await repo.json("new", "--pr", "8", "--no-workspace")).toMatchObject({ branch: "wt/pr-8", ahead: 2 });
  expect(await repo.git("rev-parse", "wt/pr-8")).toBe(fork);
  expect((await repo.wt("new", "--pr", "9")).stderr).toContain("no pull request 9");
});

test("a create that fails leaves nothing, and undoes only what it made", async () => {
  await using lab = new Lab();
  await lab.git("init", "-q", "empty");
  expect(await lab.at("empty").wt("new", "a")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Commit first"),
  });
  expect(lab.exists("empty/.worktrees")).toBe(false);

  const repo = await lab.repo("shop", { ".gitattributes": "*.bin filter=lfs\n", "a.bin": "pointer" });
  await repo.git("branch", "wt/taken");
  await repo.git("config", "filter.lfs.smudge", "git-lfs smudge -- %f");
  await repo.git("config", "filter.lfs.required", "true");
  const before = await layoutOf(repo);
  const noLfs = { env: { PATH: lab.env.PATH!.split(":").slice(0, 2).join(":") } };
  expect((await repo.wt("new", "taken")).stderr).toContain("wt/taken exists already");
  expect((await repo.wt("new", "x", "-b", "mian")).stderr).toContain("Did you mean main?");
  expect(await repo.run(["wt", "new", "x"], noLfs)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("git-lfs"),
  });
  expect((await repo.run(["wt", "new", "--branch", "wt/taken"], noLfs)).code).toBe(1);
  expect(await layoutOf(repo)).toEqual(before);
  expect(repo.exists(".worktrees")).toBe(false);
});

test("an interrupted create leaves nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitattributes": "*.txt filter=slow\n", "a.txt": "a" });
  await repo.git(
    "config",
    "filter.slow.smudge",
    `touch ${lab.file("began")}; until [ -e ${lab.file("go")} ]; do sleep 0.02; done; cat`,
  );
  const before = await layoutOf(repo);
  const child = repo.spawn(["wt", "new", "a", ...QUIET]);
  await until("the checkout", () => lab.exists("began"));
  child.kill("SIGTERM");
  lab.write("go", "");
  expect(await child.exited).toBe(1);
  expect(await layoutOf(repo)).toEqual(before);
});

test("a bare clone works from its root and from a sibling", async () => {
  await using lab = new Lab();
  await lab.git("clone", "-q", "--bare", (await lab.repo("seed")).path, "project/.bare");
  const root = lab.at("project");
  root.write(".git", "gitdir: ./.bare\n");
  await root.git("worktree", "add", "-q", "main");
  await root.task("one");
  await root.at("main").task("two");
  expect((await root.at(".worktrees/one").json("list")).map((task) => [task.name, task.repo])).toEqual(
    ["main", "one", "two"].map((name) => [name, root.path]),
  );
  expect((await root.json("prune")).map((task) => task.name)).toEqual(["one", "two"]);
  await root.json("rm", "one", "two");
  expect(await lab.at("project/.bare").ok(["wt", "restore", "one"])).toContain("Restored");
  await lab.git("clone", "-q", "--bare", "seed", "plain.git");
  expect((await lab.at("plain.git").task("three")).read("README.md")).toBe("# Shop\n");
});

test("a sparse checkout gives a sparse task, which comes back sparse", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "in/a": "a", "out/b": "b" });
  await repo.git("sparse-checkout", "set", "--cone", "in");
  const task = await repo.task("thin");
  expect([task.exists("in/a"), task.exists("out")]).toEqual([true, false]);
  await repo.json("rm", "thin");
  expect(await repo.json("restore", "thin")).toMatchObject({ dirty: 0 });
  expect([task.exists("in/a"), task.exists("out")]).toEqual([true, false]);
});

test("included files are copied and named, and dependency folders skipped", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", {
    ".gitignore": ".env*\nnode_modules\n*.log\n",
    ".wt-include": "\uFEFF.env*\r\n# note\r\n",
    "api/a": "",
  });
  for (const file of [".env", "api/.env.local", "node_modules/x/.env", "a.log"]) repo.write(file, file, 0o600);
  await repo.task("earlier");
  expect((await repo.wt("new", "a", ...QUIET)).stderr).toBe("Copied .env, api/.env.local\n");
  const task = repo.at(".worktrees/a");
  expect([task.read("api/.env.local"), task.exists("node_modules"), task.exists("a.log")]).toEqual([
    "api/.env.local",
    false,
    false,
  ]);
  expect((await repo.wt("rm", "earlier")).code).toBe(0);
  task.write(".env", "edited");
  expect(await repo.wt("rm", "a")).toMatchObject({ code: 3, stderr: expect.stringContaining(".env") });
});

test("the set-up script runs only while it is trusted, and its changes do not block removal", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  repo.write(".wt-setup", '#!/bin/sh\necho noise\necho "$WT_NAME $WT_REPO $WT_PORT" > README.md\n', 0o755);
  expect((await repo.wt("new", "untrusted", ...QUIET)).stderr).toContain("wt trust");
  expect(repo.read(".worktrees/untrusted/README.md")).toBe("# Shop\n");

  await repo.json("trust");
  const made = await newApart(repo, "a");
  expect(repo.read(".worktrees/a/README.md")).toBe(`a ${repo.path} ${made.port}\n`);
  expect((await repo.wt("rm", "a")).code).toBe(0);
  const again = await newApart(repo, "b");
  expect(again.port).toBe(made.port);
  repo.write(".worktrees/b/README.md", "mine");
  expect((await repo.wt("rm", "b")).code).toBe(3);

  repo.write(".wt-setup", "#!/bin/sh\nexit 7\n");
  expect(await repo.json("new", "changed", ...QUIET)).toMatchObject({ setup: "skipped" });
  await repo.json("trust");
  expect((await repo.wt("new", "failing", ...QUIET)).stderr).toContain("failed (exit 7). The task is kept");
  expect(repo.exists(".worktrees/failing/README.md")).toBe(true);
});

test("on a terminal the person is shown the script and asked", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  repo.write(".wt-setup", "#!/bin/sh\ntouch prepared\n", 0o755);
  await lab.tmux("new-session", "-d", "-s", "me", "-c", repo.path, "wt new a --no-workspace; sleep 60");
  await until("the question", async () => /touch prepared[\s\S]*Trust/.test(await lab.screen("me")));
  await lab.tmux("send-keys", "-t", "me", "y");
  await until("the script", () => repo.exists(".worktrees/a/prepared"));
  expect(await repo.json("trust", "--show")).toMatchObject([{ source: ".wt-setup", trusted: true }]);
});

test("a port that something listens on is not handed out", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { port } = await repo.json("new", "a", ...QUIET);
  await repo.json("rm", "a");
  // Another test's `wt new` may be trying that very port.
  using _server = await until("the port", () =>
    Promise.try(() => Bun.listen({ hostname: "127.0.0.1", port: port + 4, socket: { data() {} } })).catch(() => null),
  );
  expect((await repo.json("new", "b", ...QUIET)).port).not.toBe(port);
});

test("from a git hook it acts on the right repository, and post-checkout runs", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const first = await repo.task("first");
  repo.write(".git/hooks/post-commit", "#!/bin/sh\nwt new hooked --no-workspace\n", 0o755);
  repo.write(".git/hooks/post-checkout", '#!/bin/sh\necho "$3" > ../checked-out\n', 0o755);
  await first.commit({ "a.txt": "a" });
  expect(await repo.json("list")).toMatchObject([
    { name: "first", dirty: 0, ahead: 1 },
    { name: "hooked", dirty: 0, ahead: 0 },
  ]);
  expect(repo.read(".worktrees/checked-out")).toBe("1\n");
});

test("with no tmux and no agent the task is made, and wt says what to run", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  rmSync(lab.bin.file("tmux"));
  const result = await repo.run(["wt", "new", "a", "-a", "kimi"], {
    env: { PATH: lab.env.PATH!.split(":").slice(0, 2).join(":") },
  });
  expect(result).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/kimi is not installed[\s\S]*no row.*wt run a/),
  });
});
