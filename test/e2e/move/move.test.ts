import { expect, test } from "bun:test";
import { statfsSync, truncateSync } from "node:fs";
import { encodeWord } from "../../../src/remote/protocol.ts";
import { inLab } from "../../support/in-lab.ts";
import { say, shellAgent } from "../../support/jobs.ts";
import { CHECKOUT, DIST, Lab, until } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";
import { startVm } from "../../support/sshd.ts";
import { wrapGit } from "../landing/fixtures.ts";
import { AWKWARD, cloneOnto, linkWt, shopOnVm } from "../remote/fixtures.ts";
import { FILES, stateOf, workIn } from "./fixtures.ts";

const fails = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });

test("the same task arrives on a bare VM, goes on to another, and comes home", async () => {
  await using lab = new Lab();
  const [repo, vm, vm2] = await Promise.all([lab.repo("shop", FILES), startVm(lab), startVm(lab, "vm2")]);
  for (const host of [vm, vm2]) linkWt(host);
  await vm.ok(["rm", vm.home.file(".gitconfig")]);
  await repo.git("lfs", "install", "--local");
  await repo.git("lfs", "track", "*.png");
  repo.write(".wt-setup", "#!/bin/sh\nmkdir -p node_modules && echo ready >node_modules/ready\n", 0o755);
  await repo.commit({ "logo.png": "the logo" });
  await repo.json("trust");
  const rules = ["--allow", ".", "--forbid", "secret/", "--verify", "test -f cart.txt"];
  const task = await repo.task("cart", "-a", "none", "-p", AWKWARD, ...rules);
  await repo.git("remote", "add", "origin", "https://dev:hunter2@forge.invalid/acme/shop.git");
  task.write("photo.png", "a photo");
  await workIn(task);
  task.write("draft.png", "a staged draft");
  await task.git("add", "draft.png");
  task.write("draft.png", "a later draft");
  await shellAgent(repo, "critic", say({ decision: "changes_requested", summary: "No tax" }));
  await repo.json("agent", "ask", "critic", "Which number is this?");
  await repo.wt("review", "cart", "--agent", "critic");
  const [state, before] = [await stateOf(task), await repo.json("show", "cart")];
  const same = { id: before.id, brief: before.brief, base: "main", scope: before.scope, ahead: 1 };
  task.write(".env", "KEY=secret\n");

  expect(await repo.wt("move", "cart", "vm")).toMatchObject(fails(3, "Pass --clone"));
  const moved = await repo.wt("move", "cart", "vm", "--clone");
  expect(moved).toMatchObject({
    ...fails(0, "stayed behind: .env."),
    stdout: expect.stringContaining("Moved cart to vm:"),
  });
  const there = vm.home.at("shop");
  const onVm = there.at(".worktrees/cart");
  expect(await stateOf(onVm)).toEqual(state);
  expect(await there.json("show", "cart")).toMatchObject({ ...same, verify: ["test -f cart.txt"] });
  expect((await there.wt("show", "cart")).stdout).toContain("changes requested by critic");
  expect(await there.json("read", "cart", "--all")).toMatchObject([{ job: "job-1" }]);
  expect([there.read("logo.png"), await onVm.git("cat-file", "--filters", ":draft.png")]).toEqual([
    "the logo",
    "a staged draft",
  ]);
  expect([await there.git("remote", "get-url", "origin"), await there.git("config", "user.name")]).toEqual([
    "https://forge.invalid/acme/shop.git",
    "Dev",
  ]);
  expect([onVm.read("node_modules/ready"), onVm.exists(".env")]).toEqual(["ready\n", false]);
  expect([task.exists(), await repo.json("list")]).toEqual([false, []]);
  const told = "No task is open here.\nMoved to vm: cart. See: wt -H vm list\n";
  expect([(await repo.wt()).stdout, (await repo.wt("list")).stderr]).toEqual([
    expect.stringContaining(told),
    expect.stringContaining(told),
  ]);
  for (const command of ["show", "attach", "land", "wait"])
    expect([command, await repo.wt(command, "cart")]).toMatchObject([
      command,
      { [command === "wait" ? "stdout" : "stderr"]: expect.stringContaining("has moved to vm") },
    ]);

  onVm.write("logs/run.log", "ran\n", 0o600);
  await repo.json("-H", "vm", "set", "cart", "--verify", `touch ${lab.file("ran")}`, "--clear", "forbid");
  await repo.json("-H", "vm", "move", "cart", "vm2", "--clone", "--with-ignored");
  expect(await repo.wt("-H", "vm", "show", "cart")).toMatchObject(fails(3, "has moved to vm2"));
  expect(await repo.wt("-H", "vm2", "move", "cart", "local", "--with-ignored")).toMatchObject(
    fails(0, "wt trust cart"),
  );
  expect([task.read(".env"), task.read("logs/run.log")]).toEqual(["KEY=secret\n", "ran\n"]);
  await task.ok(["rm", "-r", ".env", "logs"]);
  expect(await stateOf(task)).toEqual(state);
  expect(await repo.json("show", "cart")).toMatchObject({ ...same, verify: ["test -f cart.txt"] });
  expect(await repo.json("job", "list")).toHaveLength(2);
  expect(await repo.json("read", "cart", "--all")).toMatchObject([{ job: "job-2" }]);

  await repo.git("remote", "remove", "origin");
  await task.commit({});
  expect((await repo.wt("land", "cart", "--dismiss-review")).stdout).toContain("nobody has accepted");
  expect(lab.exists("ran")).toBe(false);
  expect((await repo.wt("trust", "cart")).stdout).toContain("stop forbidding secret/");
  await repo.json("land", "cart", "--dismiss-review");
  expect(lab.exists("ran")).toBe(true);
});

test("a stack moves whole with the base that the host lacks, and the host learns what has landed", async () => {
  await using lab = new Lab();
  const { repo, there } = await shopOnVm(lab);
  const old = await there.git("rev-parse", "main");
  await repo.commit({ "base.txt": "newer\n" });
  await (await repo.task("api", "-a", "none")).commit({ "api.txt": "" });
  await (await repo.task("web", "-a", "none", "--base", "api")).commit({ "web.txt": "" });
  expect(await repo.json("move", "web", "vm")).toMatchObject([{ name: "api" }, { name: "web" }]);
  await there.json("sync", "api");
  expect(await there.json("list")).toMatchObject([
    { name: "api", ahead: 1 },
    { name: "web", ahead: 1, base: "wt/api" },
  ]);
  expect([await there.git("rev-parse", "main"), there.read(".worktrees/api/base.txt")]).toEqual([old, "newer\n"]);
  expect(await repo.json("-H", "vm", "move", "api", "local")).toHaveLength(2);
  expect(await repo.json("show", "web")).toMatchObject({ ahead: 1, base: "wt/api" });

  for (const name of ["one", "two"]) {
    await (await there.task(name, "-a", "none")).commit({ [name]: name });
    await repo.json("-H", "vm", "fetch", name);
    await repo.json("land", name, "--verify", "true");
    await repo.json("-H", "vm", ...(name === "one" ? ["rm", name] : ["prune"]));
    expect(await there.json("list")).toEqual([]);
  }
  expect(await there.git("rev-parse", "main")).toBe(old);
});

test("what cannot move is refused, and nothing changes on either side", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  await vm.register("twin");
  for (const name of ["taken", "detached", "nested", "huge", "fine"]) await repo.task(name, "-a", "none");
  await there.task("taken", "-a", "none");
  await repo.at(".worktrees/detached").git("checkout", "-q", "--detach");
  await repo.at(".worktrees/nested").git("init", "-q", "inner");
  await repo.at(".worktrees/nested/inner").commit({ a: "" });
  // A file with a hole takes no room here, and all of its size there.
  const { blocks, bsize } = statfsSync(there.path);
  truncateSync(repo.write(".worktrees/huge/data.bin", ""), blocks * bsize);
  await repo.json("new", "talks", "-a", "kimi", "--no-fetch");
  await vm.home.git("init", "-q", "other");
  await vm.home.at("other").commit({ b: "" });
  const everything = () => Promise.all([repo, there].flatMap((side) => [side.json("list"), side.git("for-each-ref")]));
  const before = await everything();
  for (const [line, code, text] of [
    ["move fine taken vm", 3, 'vm: Another task is named "taken"'],
    ["move detached vm", 3, "HEAD is off its branch"],
    ["move nested vm", 3, "inner/ is a repository of its own"],
    ["move huge vm", 1, "MB free, and the move needs"],
    ["move talks vm", 1, "vm: kimi is not installed"],
    ["move fine vm --into other", 1, "share no recent history"],
    ["move fine", 2, "last where they go"],
    ["move fine local", 2, "on this machine already"],
    ["-H vm move taken twin", 2, "are one machine"],
  ] as const)
    expect([line, await repo.wt(...line.split(" "))]).toMatchObject([line, fails(code, text)]);

  // The first release has no `wt remote move`, and says so as it does of any command that it lacks.
  const released = `#!/bin/sh
[ "$4" != stdin ] || request=$(dd bs=1 count="$(dd bs=1 count=8 2>/dev/null | sed 's/^0*//')" 2>/dev/null)
[ "$request" != ${encodeWord({ argv: ["remote", "move"], repo: null })} ] ||
  request=${encodeWord({ argv: ["remote", "lacking"], repo: null })}
exec ${DIST}/wt "$1" "$2" "$3" "\${request:-$4}"
`;
  await vm.ok(["rm", vm.home.file(".local/bin/wt")]);
  vm.home.write(".local/bin/wt", released, 0o755);
  expect(await repo.wt("move", "fine", "vm")).toMatchObject(fails(1, "Update it: wt -H vm update"));
  expect(await repo.wt("-H", "vm", "prune", "--dry-run")).toMatchObject({ code: 0, stderr: "" });
  expect(await everything()).toEqual(before);
});

test("the autopilot and rivals go on there, and the copy that was left can be restored", async () => {
  await using lab = new Lab();
  const { repo, there } = await shopOnVm(lab);
  for (const side of [repo, there]) lab.defer(() => side.wt("daemon", "stop"));
  await repo.json("new", "try", "-a", "none", "--attempts", "2", "--no-row");
  await repo.json("move", "try-1", "try-2", "vm");
  expect((await there.wt("compare", "try")).stdout).toMatch(/try-1.*try-2/s);
  expect(await repo.wt("restore", "try-1")).toMatchObject(fails(0, "Any work on it on vm is not in it"));
  expect(await repo.wt("-H", "vm", "move", "try-1", "local")).toMatchObject(fails(3, "open on both sides"));
  const [{ id }] = await repo.json("-H", "vm", "move", "try-2", "local");
  expect((await repo.json("restore", "try-2", "--as", "old")).id).not.toBe(id);
  expect(await repo.json("show", "try-2")).toMatchObject({ id });

  const task = await repo.task("cart", "-a", "none", "--verify", "test -f cart.txt");
  await task.commit({ "cart.txt": "" });
  task.write("loose.txt", "");
  await repo.json("set", "cart", "--autopilot", "land");
  await repo.json("move", "cart", "vm");
  expect(await there.json("daemon", "status")).toMatchObject({ running: true });
  // Left running, it could land the task and remove it between these steps.
  await there.json("daemon", "stop");
  await there.at(".worktrees/cart").commit({});
  await there.json("set", "cart", "--verify", "test -f loose.txt");
  await there.json("daemon", "start");
  await until("the landing", () => there.exists("loose.txt"));
  expect(repo.exists("cart.txt")).toBe(false);
});

test("a set moves whole, and is a set here again, with its turns and with whose its files are", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const api = await lab.repo("api");
  const apiThere = await cloneOnto(vm, api, "api");
  await repo.json("new", "pay", "-a", "none", "--also", api.path, "--no-row");
  const agent = liveAgent(repo.at(".worktrees/pay"));
  await agent.report("UserPromptSubmit");
  api.write(".worktrees/pay/draft.txt", "draft");
  await agent.report("Stop");
  await agent.report("SessionEnd");
  repo.write(".worktrees/pay/mine.txt", "mine");
  expect(await api.json("move", "pay", "vm")).toMatchObject([{ repo: apiThere.path }, { repo: there.path }]);
  expect([await repo.json("list"), await api.json("list")]).toEqual([[], []]);
  expect(await there.wt("rm", "pay")).toMatchObject(fails(3, "In shop: Kept"));
  expect(await repo.json("-H", "vm", "move", "pay", "local")).toMatchObject([{ repo: repo.path }, { repo: api.path }]);
  expect(await repo.wt("rm", "pay")).toMatchObject(fails(3, "In shop: Kept"));

  expect(await api.ok(["wt", "diff", "pay", "--turn", "1"])).toContain("+draft");
  const isPersons = (side, path) =>
    inLab(
      side.at(".worktrees/pay"),
      "workflow/author.ts",
      async ({ isPersonsWork }, tasks, path) => isPersonsWork((await import(tasks)).taskAround("."), [{ path }]),
      `${CHECKOUT}/src/tasks/task.ts`,
      path,
    );
  expect([await isPersons(api, "draft.txt"), await isPersons(repo, "mine.txt")]).toEqual([false, true]);
  api.write(".worktrees/pay/draft.txt", "edited since");
  expect(await isPersons(api, "draft.txt")).toBe(true);
});

test("a move that is refused at its last step puts the host's own branch back", async () => {
  await using lab = new Lab();
  const { repo, there } = await shopOnVm(lab);
  const task = await repo.task("tax", "-a", "none");
  await task.commit({ rate: "1\n" });
  await there.git("branch", await task.git("branch", "--show-current"));
  there.write(".git/hooks/reference-transaction", `#!/bin/sh\necho late >${task.file("late")}\n`, 0o755);
  const before = await there.git("for-each-ref", "refs/heads");
  expect(await repo.wt("move", "tax", "vm")).toMatchObject(fails(3, "changed while it was being sent"));
  expect(await there.git("for-each-ref", "refs/heads")).toBe(before);
  expect(await there.json("list")).toEqual([]);
});

test("a task that comes home keeps its id, though another command looks before its worktree is stamped", async () => {
  await using lab = new Lab();
  const { repo } = await shopOnVm(lab);
  await repo.task("tax", "-a", "none", "--allow", "tax/");
  const { id, scope } = await repo.json("show", "tax");
  await repo.json("move", "tax", "vm");
  const look = `wt list --json -r '${repo.path}' >'${lab.file("seen")}'`;
  wrapGit(lab, `case "$*" in *"worktree add"*) "$GIT" "$@" && ${look}; exit;; esac`);
  await repo.json("-H", "vm", "move", "tax", "local");
  expect(JSON.parse(lab.read("seen"))).toMatchObject([{ id }]);
  expect(await repo.json("show", "tax")).toMatchObject({ id, scope });
});
