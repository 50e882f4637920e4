import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { hostedRepo } from "../../support/hosted.ts";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { filesOn, land, lines } from "./fixtures.ts";

const FILES = { "list.txt": lines(), "old.txt": "old\n" };

async function unland(repo, ...args) {
  const { code, stdout, stderr } = await repo.wt("unland", ...args, "--json");
  if (stdout === "") throw new Error(`wt unland exited ${code}\n${stderr}`);
  return { code, ...JSON.parse(stdout) };
}

async function cartIn(repo) {
  const cart = await repo.task("cart");
  await cart.commit({ "cart.txt": "cart\n" }, "Add the cart");
  await cart.git("rm", "-q", "old.txt");
  await cart.commit({ "list.txt": lines({ 2: "cart" }) }, "List the cart");
  return cart;
}

// ROUNDS=6 tries every route with every method.
const cases = [
  ["pull-request", "rebase"],
  ["local", "merge"],
  ["pull-request", "merge"],
  ["pull-request", "squash"],
  ["local", "rebase"],
  ["local", "squash"],
].slice(0, Number(process.env.ROUNDS ?? 2));

test.each(cases)("a %s landing by %s comes off, and lands whole again with its fix", async (route, method) => {
  await using lab = new Lab();
  const { repo, github } =
    route === "local" ? { repo: await lab.repo("shop", FILES), github: null } : await hostedRepo(lab, FILES);
  if (github) github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  const cart = await cartIn(repo);
  const { id } = await repo.json("show", "cart");
  repo.write(".git/info/exclude", `${repo.read(".git/info/exclude")}\n.env\n`);
  cart.write(".env", "mine");
  expect(await repo.json("land", "cart", "--method", method)).toMatchObject([{ outcome: "landed", removed: true }]);
  const later = await repo.commit({ "list.txt": lines({ 2: "cart", 25: "later" }) });
  if (github) await repo.git("push", "-q");

  const result = await unland(repo, "cart");
  expect(result).toMatchObject({
    code: 0,
    outcome: "unlanded",
    commit: await repo.git("rev-parse", "main"),
    path: cart.path,
  });
  expect(await repo.git("rev-parse", "main^")).toBe(later);
  expect([await filesOn(repo), repo.read("list.txt")]).toEqual([["list.txt", "old.txt"], lines({ 25: "later" })]);
  expect(await repo.json("list")).toMatchObject([
    { id, merged: "no", status: "ready", reason: expect.stringContaining("unlanded") },
  ]);
  expect([cart.read("cart.txt"), cart.read(".env")]).toEqual(["cart\n", "mine"]);
  expect((await repo.wt("unland", "cart")).stderr).toContain("unlanded already");
  if (github) {
    // As an earlier release stored it.
    using database = new Database(lab.home.file(".local/state/coppice/coppice.db"));
    database.run("PRAGMA busy_timeout = 5000");
    database.run("UPDATE tasks SET details = json_remove(details, '$.verdict.fact')");
  }
  await repo.json("set", "cart", "--forbid", "secrets/", "--autopilot", "off");
  expect(await land(repo, "--all")).toMatchObject({
    code: 3,
    reports: [{ reasons: [expect.stringContaining("has not changed")] }],
  });

  await cart.commit({ "fix.txt": "fix" });
  let { reports } = await land(repo, "--all", "--method", method);
  // GitHub is first asked to merge the base in.
  if (github && reports[0].outcome === "pending") ({ reports } = await land(repo, "cart", "--method", method));
  expect(reports).toMatchObject([{ outcome: "landed" }]);
  expect([await filesOn(repo), repo.read("list.txt")]).toEqual([
    ["cart.txt", "fix.txt", "list.txt"],
    lines({ 2: "cart", 25: "later" }),
  ]);
  if (github) expect([github.merges.length, github.tip("main")]).toEqual([3, await repo.git("rev-parse", "main")]);
});

test("later work or a failed check changes nothing, and a revert that must wait brings the task back when it lands", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const cart = await cartIn(repo);
  await repo.json("land", "cart");
  await (await repo.task("tax")).commit({ "list.txt": lines({ 2: "cart with tax" }) }, "Tax the cart");
  await repo.json("land", "tax");
  await repo.commit({ "list.txt": lines({ 2: "cart with tax", 25: "elsewhere" }) });

  const everything = () => Promise.all([repo.git("for-each-ref"), repo.git("worktree", "list"), repo.json("restore")]);
  const before = await everything();
  expect(await unland(repo, "cart")).toMatchObject({
    code: 3,
    conflicts: ["list.txt"],
    later_work: [{ task: "tax", subject: "Tax the cart" }],
  });
  expect(await unland(repo, "tax", "--verify", "grep tax list.txt")).toMatchObject({
    code: 3,
    outcome: "blocked",
    revert_task: null,
  });
  expect(await unland(repo, "tax", "--dry-run")).toMatchObject({ code: 0, outcome: "ready" });
  expect(await everything()).toEqual(before);

  expect(await unland(repo, "tax")).toMatchObject({ outcome: "unlanded" });
  await repo.json("restore", "cart", "--purge");
  lab.settings({ landing: { required_reviews: 1 } });
  expect(await unland(repo, "cart")).toMatchObject({ code: 3, outcome: "pending", revert_task: "revert-cart" });
  expect(cart.exists()).toBe(false);
  await shellAgent(repo, "critic", say());
  await repo.json("review", "revert-cart", "-a", "critic");
  await repo.json("land", "revert-cart");
  expect([await filesOn(repo), cart.read("cart.txt"), cart.exists("old.txt")]).toEqual([
    ["list.txt", "old.txt"],
    "cart\n",
    false,
  ]);
});

test("the revert of a dry run never lands, and goes with the next command if the run is killed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  await cartIn(repo);
  await repo.json("land", "cart");
  const everything = () => Promise.all([repo.git("for-each-ref"), repo.git("worktree", "list"), repo.json("list")]);
  const before = await everything();
  const check = `touch ${lab.file("begun")}; until [ -e ${lab.file("go")} ]; do sleep 0.1; done`;
  const child = repo.spawn(["wt", "unland", "cart", "--dry-run", "--verify", check]);
  await until("the check", () => lab.exists("begun"));
  child.kill("SIGKILL");
  await child.exited;
  lab.write("go", "");
  expect((await land(repo, "--all")).reports).toEqual([]);
  expect(await everything()).toEqual(before);

  const landsAll = `cd ${repo.path} && [ "$(timeout 10 wt land --all --json)" = "[]" ]`;
  expect(await unland(repo, "cart", "--dry-run", "--verify", landsAll)).toMatchObject({ outcome: "ready" });
  expect(await everything()).toEqual(before);
});

test("a revert made with git is seen in a removed task, and in one that was synced past its own landing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ...FILES, "GOAL.md": "### Task 1: Tax\n" });
  const cart = await cartIn(repo);
  const [{ commit }] = await repo.json("land", "cart", "--keep");
  await repo.json("goal", "import", "--file", "GOAL.md");
  await (await repo.task("task-001")).commit({ "tax.txt": "7" });
  await repo.json("land", "task-001");
  await repo.json("sync", "cart");
  expect(await repo.json("task", "list")).toMatchObject([{ status: "landed" }]);

  await repo.git("revert", "--no-edit", "HEAD", commit);
  expect(await repo.json("task", "list")).toMatchObject([
    { status: "idle", reason: expect.stringContaining("no longer holds") },
  ]);
  expect(await repo.json("list")).toMatchObject([{ name: "cart", status: "ready", merged: "no" }]);
  expect((await repo.json("diff", "cart")).diff.match(/^diff .*/gm)).toHaveLength(3);
  expect((await repo.wt("rm", "cart")).code).toBe(3);
  expect(await unland(repo, "task-001")).toMatchObject({ outcome: "unlanded", commit: null, path: expect.any(String) });

  await cart.commit({ "fix.txt": "" });
  await repo.json("land", "cart");
  expect([await filesOn(repo), repo.read("list.txt")]).toEqual([
    ["GOAL.md", "cart.txt", "fix.txt", "list.txt"],
    lines({ 2: "cart" }),
  ]);
});
