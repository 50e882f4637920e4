import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { contentsOf } from "../../support/contents.ts";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";
import { wrapGit } from "../landing/fixtures.ts";

test("a rename takes the folder, branch, row, submodule and stacked tasks along", async () => {
  await using lab = new Lab();
  const [library, repo] = [await lab.repo("library"), await lab.repo("shop", { ".gitignore": "node_modules\n" })];
  const { id, port } = await repo.json("new", "cart", "-a", "none");
  const before = repo.at(".worktrees/cart");
  await before.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "library");
  await before.commit({});
  await repo.task("child", "-b", "cart");
  before.write("node_modules/a/index.js", "dependency");
  before.write("loose", "loose");

  const path = repo.file(".worktrees/basket");
  expect(await repo.json("set", "cart", "--name", "Basket")).toMatchObject({
    id,
    port,
    path,
    name: "basket",
    branch: "wt/basket",
    dirty: 1,
  });
  const after = repo.at(path);
  expect([before.exists(), after.read("node_modules/a/index.js"), await after.git("status", "--porcelain")]).toEqual([
    false,
    "dependency",
    "?? loose",
  ]);
  expect(await lab.tmux("list-sessions", "-F", "#{session_name}")).toBe("wt-shop-basket");
  expect(await repo.json("show", "child")).toMatchObject({ base: "wt/basket", behind: 0 });
  await repo.json("rm", "child", "basket", "--force");
  expect((await lab.run(["tmux", "has-session"])).code).toBe(1);
});

test("a sparse submodule follows a rename", async () => {
  await using lab = new Lab();
  const [library, repo] = [await lab.repo("library"), await lab.repo()];
  const task = await repo.task("cart");
  await task.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "library");
  await task.commit({});
  await task.at("library").git("sparse-checkout", "set", "src");
  const { path } = await repo.json("set", "cart", "--name", "basket");
  expect(await repo.at(path).at("library").git("rev-parse", "--show-toplevel")).toBe(`${path}/library`);
});

test("a pushed branch keeps its name", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  await (await repo.task("cart")).git("push", "-q", "origin", "wt/cart");
  expect(await repo.wt("set", "cart", "--name", "basket")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("pushed"),
  });
  expect(await repo.json("show", "basket")).toMatchObject({ branch: "wt/cart", checkout_branch: "wt/cart" });
});

test("a rename that is killed is undone by the next command", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("cart");
  wrapGit(lab, `case "$*" in "branch --move -- wt/cart "*) "$GIT" "$@"; kill -9 $PPID; exit;; esac`);
  await repo.wt("set", "cart", "--name", "basket");
  expect(await repo.git("branch", "--list", "wt/*", "--format=%(refname:short)")).toBe("wt/basket");
  expect(await repo.json("list")).toMatchObject([
    { name: "cart", branch: "wt/cart", checkout_branch: "wt/cart", merged: "yes" },
  ]);
});

test("a list that is given replaces the old one, and an agent may only tighten its own rules", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart", "--allow", "src", "--forbid", "src/keys", "--verify", "false");
  await task.commit({ "src/ui/a": "a" });
  const agent = liveAgent(task);
  await agent.report("UserPromptSubmit");
  for (const line of [
    "set --allow .",
    "set --clear forbid",
    "set --verify true",
    "set --name other",
    "land --verify true",
  ])
    expect({ line, ...(await agent.wt(...line.split(" "))) }).toMatchObject({ line, code: 3 });
  expect(await agent.wt("set", "--allow", "src/ui", "--verify", "false", "--verify", "true")).toMatchObject({
    code: 0,
  });
  expect(
    await repo.json("set", "cart", "--allow", "src", "--allow", "docs", "--clear", "verify", "-p", "New"),
  ).toMatchObject({
    scope: { allow: ["src", "docs"], forbid: ["src/keys"] },
    verify: [],
    brief: "New",
  });
  const write = (path) =>
    agent.report("PreToolUse", { tool_name: "Write", tool_input: { file_path: task.file(path) } });
  expect([(await write("docs/a")).stdout, (await write("lib/a")).stdout]).toEqual([
    "",
    expect.stringContaining("deny"),
  ]);
});

test("an agent cannot waive the checks of a task that was made by hand with a capital in its name", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("worktree", "add", "-q", "-b", "cart", lab.file("Cart"));
  const task = repo.at(lab.file("Cart"));
  await task.commit({ a: "a" });
  await repo.json("set", "Cart", "--verify", "false");
  const before = await repo.git("rev-parse", "HEAD");
  const env = { WT_NAME: "Cart", WT_REPO: repo.path };
  const { code, stderr } = await task.run(["wt", "land", "--verify", "true"], { env });
  expect([code, await repo.git("rev-parse", "HEAD")]).toEqual([3, before]);
  expect(stderr).toContain("cannot loosen its own rules");
});

test("a refused command changes nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.bin.write("claude", `#!/bin/sh\ntouch '${lab.file("up")}'; exec sleep 100\n`, 0o755);
  await repo.task("busy", "-p", "The real brief");
  const runner = repo.spawn(["wt", "run", "busy"]);
  lab.defer(async () => runner.kill() ?? runner.exited);
  await until("the agent", () => lab.exists("up"));
  (await repo.task("dirty")).write("loose", "");
  for (const name of ["clean", "gone", "taken"]) await repo.task(name, "-a", "none");
  await repo.json("rm", "gone", "taken");
  await repo.task("taken");
  await shellAgent(repo, "reader", say(), "--capability", "ask");
  await shellAgent(repo, "lead", say());
  lab.settings({ agents: { scout: { runtime: "shell", command: "true" } } });
  lab.write("goal.md", "### Task 1: One\nDo it.");
  await repo.json("goal", "import", "--file", "../goal.md");

  const everything = async () => {
    using database = new Database(lab.home.file(".local/state/coppice/coppice.db"), { readonly: true });
    const tables = database
      .query(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ('comparisons', 'sqlite_sequence', 'presences')",
      )
      .values();
    // The running agent's own news comes when it will.
    const rows = tables.map(([name]) =>
      database
        .query(`SELECT * FROM ${name}`)
        .all()
        .filter(({ type }) => !type?.startsWith("agent_")),
    );
    return [
      rows,
      await repo.git("for-each-ref"),
      await repo.git("worktree", "list"),
      await contentsOf(repo.at(".worktrees/dirty")),
    ];
  };
  const before = await everything();
  for (const line of [
    "run busy -p oops",
    "run clean -p oops",
    "run clean -a kimi -p oops",
    "attach busy -p oops",
    "new clean -p oops",
    "new fresh -b nowhere",
    "new fresh --branch main",
    "new fresh --verify=",
    "set clean --name dirty -p oops",
    "set busy --name other --allow src",
    "set clean --verify true --allow /etc",
    "set dirty --base clean -p oops",
    "set clean --base clean -p oops",
    "set clean --base nowhere -p oops",
    "set clean --base dirty --name other",
    "sync dirty --stack",
    "sync clean --all",
    "land dirty --stack",
    "pr clean --stack",
    "move clean local",

    "rm clean dirty",
    "rm clean nowhere",
    "restore gone taken",
    "restore gone nowhere --purge",
    "sync dirty",
    "prepare nowhere",
    "prepare clean --spares",
    "exec dirty touch made",
    "exec dirty --all -- touch made",
    "land dirty",
    "undo dirty",
    "undo dirty --redo",
    "undo dirty --turn 1",
    "diff dirty --turn 1",
    "unland clean",
    "unland gone",
    "compare clean",
    "compare clean dirty --judge nobody",
    "new fresh -a none,nobody",
    "new fresh -a none --attempts 2 -b nowhere",
    "task run task-001 --owner reader",
    "task run task-001 --owner scout",
    "task run task-001 --owner lead --base nowhere",
    "task run clean --owner lead",
    "agent implement scout Work",
  ]) {
    expect({ line, refused: (await repo.wt(...line.split(" "))).code > 0 }).toEqual({ line, refused: true });
    expect({ line, state: await everything() }).toEqual({ line, state: before });
  }
});
