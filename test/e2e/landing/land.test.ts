import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { ageGit, land, lines } from "./fixtures.ts";

test("the queue lands what it can, says why not the rest, and never pushes", async () => {
  await using lab = new Lab();
  const repo = await lab.clone("o'brien shop", { "cart.txt": lines(), "notes.txt": "notes\n" });
  const pushed = await repo.git("rev-parse", "main");
  const names = ["cart", "dirty", "rival", "idle"];
  const [cart, dirty, rival] = await Promise.all(names.map((name) => repo.task(name)));
  const scoped = await repo.task("scoped", "--allow", "ui/");
  const head = await cart.commit({ "cart.txt": lines({ 1: "cart" }) }, "Fix the cart\n\n#1 reason");
  await rival.commit({ "cart.txt": lines({ 1: "rival" }) });
  await dirty.commit({ "tax.txt": "tax\n" });
  dirty.write("draft.txt", "draft\n");
  await scoped.commit({ "api/a.txt": "a\n" });
  await repo.git("worktree", "add", "-q", "-b", "release", lab.file("release"));
  await lab.at("release").commit({ "release.txt": "1\n" });
  repo.write("notes.txt", "staged\n");
  await repo.git("add", "notes.txt");
  repo.write("notes.txt", "edited\n");

  const shown = await repo.json("show", "cart");
  expect(shown).toMatchObject({ gate: { verdict: "ready" }, conflicts: { tasks: [{ task: "rival" }] } });
  expect((await repo.wt("show", "scoped")).stdout).toMatch(
    /Gate: blocked[\s\S]*✗ changes outside its scope: api\/a.txt/,
  );
  expect((await repo.wt("land", "cart", "crat")).code).toBe(1);
  expect(await repo.git("rev-parse", "main")).toBe(pushed);

  const { code, reports } = await land(repo, "--all");
  expect(code).toBe(3);
  expect(reports).toMatchObject([
    { name: "dirty", outcome: "blocked", reasons: ["uncommitted changes in draft.txt"] },
    { name: "scoped", outcome: "blocked", reasons: ["changes outside its scope: api/a.txt"] },
    { name: "cart", outcome: "landed", removed: true, commit: await repo.git("rev-parse", "main") },
    { name: "rival", outcome: "blocked", reasons: expect.arrayContaining(["conflicts with main in cart.txt"]) },
  ]);
  expect(await repo.git("log", "-1", "--format=%B")).toBe("Fix the cart\n\n#1 reason");
  expect(repo.read("cart.txt")).toBe(lines({ 1: "cart" }));
  expect(await repo.git("status", "--porcelain")).toBe("MM notes.txt");
  expect(await repo.git("ls-remote", "--heads", "origin")).toBe(`${pushed}\trefs/heads/main`);
  expect((await land(repo, "idle")).reports).toMatchObject([{ outcome: "empty", removed: false }]);

  expect((await repo.wt("show", "cart")).stderr).toContain(`last landing was on main as ${reports[2].commit}`);
  await repo.json("restore", "cart");
  expect(await cart.git("rev-parse", "HEAD")).toBe(head);
});

test("two tasks that pass alone but fail together never both land, and neither can change the checks", async () => {
  await using lab = new Lab();
  const verify = "test -f .env -a -f built && test $(ls *.slot | wc -l) -lt 2 || { echo too many; exit 7; }";
  const repo = await lab.repo("shop", {
    ".wt.jsonc": JSON.stringify({ verify }),
    ".gitignore": ".env\nbuilt\n",
    ".wt-include": ".env\n",
  });
  repo.write(".env", "KEY=dummy\n");
  const [a, b] = await Promise.all([repo.task("a"), repo.task("b")]);
  repo.write(".wt-setup", "touch built\n", 0o755);
  await a.commit({ "a.slot": "", ".wt.jsonc": "{}" });
  await b.commit({ "b.slot": "", ".wt.jsonc": "{}" });
  const start = await repo.git("rev-parse", "main");
  expect((await land(repo, "a")).reports[0].reasons).toContain("the checks in .wt.jsonc are not trusted");
  await repo.ok(["wt", "trust"]);

  expect((await repo.json("show", "a")).gate.verdict).toBe("pending");
  const rehearsal = await land(repo, "a", "b", "--dry-run");
  expect(rehearsal.reports).toMatchObject([{ outcome: "ready" }, { outcome: "blocked" }]);
  expect(await repo.git("rev-parse", "main")).toBe(start);
  expect((await repo.json("show", "a")).gate.verdict).toBe("ready");

  const real = await repo.wt("land", "a", "b");
  expect(real).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/Landed a[\s\S]*b is blocked[\s\S]*too many\n.*exit 7/),
  });
  expect([repo.exists("a.slot"), repo.exists("b.slot"), repo.exists("built")]).toEqual([true, false, false]);
  expect((await land(repo, "b", "--verify", "test -f a.slot -a -f b.slot")).code).toBe(0);
});

test.each([
  ["squash", "Cart totals\nMove main\nStart"],
  ["merge", "Merge cart\nMove main\nStart"],
  ["rebase", "Two\nOne\nMove main\nStart"],
])("--method %s lands a task that is behind, on old git and whatever git's settings", async (method, history) => {
  await using lab = new Lab();
  ageGit(lab, "2.34.1");
  const repo = await lab.repo("shop", { "cart.txt": lines() });
  const cart = await repo.task("cart", "-p", "Cart totals\n\nAdd them up.");
  await cart.commit({ "cart.txt": lines({ 1: "one" }) }, "One");
  await cart.commit({ "two.txt": "" }, "Two");
  await repo.commit({ "cart.txt": lines({ 20: "main" }) }, "Move main");
  await repo.git("config", "merge.ff", "false");
  await repo.git("config", "branch.main.mergeOptions", "--squash");
  expect((await land(repo, "cart", "--method", method)).reports).toMatchObject([{ outcome: "landed", removed: true }]);
  expect(await repo.git("log", "--first-parent", "--format=%s")).toBe(history);
  expect(repo.read("cart.txt")).toBe(lines({ 1: "one", 20: "main" }));
  if (method === "squash") expect(await repo.git("log", "-1", "--format=%b")).toBe("* One\n* Two");
});

test("work in the base's checkout is never overwritten, whether edited, untracked or ignored", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "cart.txt": lines(), ".gitignore": ".env\nout/\n" });
  await repo.git("config", "merge.autoStash", "true");
  const start = await repo.git("rev-parse", "main");
  const paths = ["cart.txt", "new.txt", ".env", "out/report"];
  for (const [index, path] of paths.entries()) {
    const task = await repo.task(`t${index}`);
    task.write(path, "theirs\n");
    await task.git("add", "-f", path);
    await task.commit({});
    repo.write(path, "mine\n");
  }
  const { code, reports } = await land(repo, "--all");
  expect(code).toBe(3);
  expect(reports.map(({ reasons }) => reasons.join())).toEqual(paths.map((path) => expect.stringContaining(path)));
  expect(paths.map((path) => repo.read(path))).toEqual(paths.map(() => "mine\n"));
  expect(await repo.git("rev-parse", "main")).toBe(start);

  await repo.git("switch", "-q", "-c", "elsewhere");
  expect((await land(repo, "t0", "--keep")).reports).toMatchObject([{ outcome: "landed", removed: false }]);
  expect([await repo.git("show", "main:cart.txt"), repo.read("cart.txt")]).toEqual(["theirs", "mine\n"]);
});

test("a base or a task that changes during the checks is judged afresh", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [a, b] = await Promise.all([repo.task("a"), repo.task("b")]);
  await a.commit({ "a.txt": "" });
  await b.commit({ "b.txt": "" });
  const spoil = (place, file) =>
    `test ! -f ${file} && cd ${place.path} && touch ${file} && git add ${file} && git commit -qm Meanwhile`;
  const failed = [{ outcome: "blocked", checks: [{ state: "failed" }] }];
  expect((await land(repo, "a", "--verify", spoil(repo, "bad"))).reports).toMatchObject(failed);
  expect((await land(repo, "b", "--verify", spoil(b, "worse"))).reports).toMatchObject(failed);
  expect((await land(repo, "a", "--verify", `touch ${a.file("late")}`)).reports[0].reasons).toEqual([
    "uncommitted changes in late",
  ]);
  expect(await repo.git("log", "--format=%s")).toBe("Meanwhile\nStart");

  const restless = `cd ${repo.path} && git commit -qm Again --allow-empty`;
  expect((await land(repo, "b", "--verify", restless)).reports).toMatchObject([{ outcome: "pending" }]);
  expect(await repo.git("log", "--format=%s")).toBe("Again\nAgain\nAgain\nMeanwhile\nStart");
});

test("a base that is a tag blocks, in show too; a landing with no check says so, and spares the folder you are in", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("tag", "v1");
  await (await repo.task("old", "--base", "v1")).commit({ old: "" });
  const reasons = ["its base v1 is not a branch"];
  expect((await repo.json("show", "old")).gate).toMatchObject({ verdict: "blocked", reasons });
  expect(await land(repo, "old")).toMatchObject({ code: 3, reports: [{ reasons }] });

  const task = await repo.task("new");
  await task.commit({ new: "" });
  lab.settings({ landing: { method: "merge" } });
  expect(await task.wt("land")).toMatchObject({ code: 0, stdout: expect.stringContaining("with no check") });
  expect([task.exists(), await repo.git("log", "--merges", "--format=%s")]).toEqual([true, "Merge new"]);
});

test("landings started at once take turns, in a bare clone too", async () => {
  await using lab = new Lab();
  await lab.git("clone", "-q", "--bare", (await lab.repo("seed")).path, "shop.git");
  const repo = lab.at("shop.git");
  const names = ["a", "b", "c"];
  for (const name of names) await (await repo.task(name)).commit({ [name]: "" }, name);
  const results = await Promise.all(names.map((name) => land(repo, name, "--verify", "test -f $WT_NAME")));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(await repo.git("ls-tree", "--name-only", "main")).toBe("README.md\na\nb\nc");

  await (await repo.task("rules")).commit({ ".wt.jsonc": '{"verify": "false"}' });
  await (await repo.task("unchecked")).commit({ d: "" });
  expect((await land(repo, "rules", "unchecked")).reports).toMatchObject([
    { outcome: "landed" },
    { outcome: "blocked", reasons: expect.arrayContaining([expect.stringContaining("main has a .wt.jsonc")]) },
  ]);
});

test("fetched commits stay whole, and a task based on another lands after it", async () => {
  await using lab = new Lab();
  const repo = await lab.clone();
  await lab.at("shop-seed").commit({ "theirs.txt": "" }, "Theirs");
  await lab.at("shop-seed").git("push", "-q", lab.file("shop-origin.git"), "main");
  await repo.git("fetch", "-q");
  await (await repo.task("api")).commit({ "api.txt": "" }, "API");
  await (await repo.task("ui", "--base", "wt/api")).commit({ "ui.txt": "" }, "UI");
  expect((await land(repo, "--all")).reports).toMatchObject([
    { name: "api", base: "main", removed: true },
    { name: "ui", base: "main", removed: true },
  ]);
  expect(await repo.git("log", "--format=%s")).toBe("UI\nAPI\nTheirs\nStart");
  expect(repo.exists("ui.txt")).toBe(true);
});

test("a check that hangs is ended, and required reviews hold for a person too", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a", "--verify", "sleep 600")).commit({ "a.txt": "" });
  repo.write(".wt.jsonc", '{"landing": {"verify_timeout_minutes": 0.002}}');
  expect((await land(repo, "a")).reports).toMatchObject([{ outcome: "blocked", checks: [{ output: "(timed out)" }] }]);
  repo.write(".wt.jsonc", '{"landing": {"required_reviews": 1}}');
  expect(await repo.wt("land", "a")).toMatchObject({ code: 3, stdout: expect.stringContaining("0 of 1 required") });
});
