import { expect, test } from "bun:test";
import { held, hostedRepo, land } from "../../support/hosted.ts";
import { Lab } from "../../support/lab.ts";

const writes = (github, pattern) => github.requests.filter(({ line }) => pattern.test(line)).length;

test("a pull request merges only with every check green on a head that holds the base", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  const task = await repo.task("cart");
  const first = await task.commit({ "cart.txt": "1" }, "Add cart");
  expect(await land(repo, "cart", "--dry-run")).toMatchObject(held("pending", /no pull request yet/));
  expect(github.tip("wt/cart")).toBeNull();
  expect(await land(repo, "cart")).toMatchObject(held("pending", /no check has run/));

  // The one failure is on the second page, and the other system is green.
  github.setStatus(first, "ci/lint", "success");
  for (let shard = 0; shard < 120; shard++)
    github.setCheck(first, `shard ${shard}`, shard < 119 ? "skipped" : "failure");
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /check failed: "shard 119"/));
  expect(github.latestStatuses(first)).toContainEqual(
    expect.objectContaining({ context: "coppice/gate", state: "failure" }),
  );

  github.setCheck(first, "shard 119", "success");
  const second = await task.commit({ "cart.txt": "2" });
  expect(await land(repo, "cart")).toMatchObject(held("pending", /no check has run/));

  github.setCheck(second, "test", "success");
  const other = lab.at("shop-seed");
  await other.commit({ "tax.txt": "7" });
  await other.git("push", github.bare, "main");
  expect(await land(repo, "cart")).toMatchObject(held("pending", /GitHub is merging main into #1/));
  expect(await land(repo, "cart")).toMatchObject(held("pending", /no check has run/));
  const third = github.tip("wt/cart")!;
  expect([await task.git("rev-parse", "HEAD"), task.read("tax.txt")]).toEqual([third, "7"]);

  github.setCheck(third, "test", "success");
  github.inject({ on: /merge$/, answer: 405, message: "Base branch was modified" });
  expect(await land(repo, "cart")).toMatchObject(held("pending", /Base branch was modified/));
  expect(github.statuses.filter(({ context, state }) => context === "coppice/gate" && state === "success")).toEqual([]);

  repo.write("README.md", "mine, uncommitted");
  github.inject({ on: /merge$/, answer: "drop", applied: true });
  expect(await land(repo, "cart")).toMatchObject({
    outcome: "landed",
    commit: github.tip("main"),
    removed: true,
    remarks: [],
  });
  expect(github.merges).toMatchObject([{ head: third, method: "squash", behind: false }]);
  expect(writes(github, /merge$/)).toBe(2);
  expect(github.latestStatuses(third)).toMatchObject([{ context: "coppice/gate", state: "success" }]);
  expect([repo.read("cart.txt"), repo.read("README.md"), task.exists()]).toEqual(["2", "mine, uncommitted", false]);
});

test("a push in the last moment is not merged, and commits on both sides are all kept", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "1" });
  const pushThere = () => github.advance("wt/cart", github.git("rev-parse", "wt/cart^{tree}")!, "By a colleague");

  github.inject({ on: /merge$/, before: pushThere });
  expect(await land(repo, "cart")).toMatchObject(held("pending", /HTTP 409/));
  const theirs = github.tip("wt/cart")!;

  const mine = await task.git("rev-parse", "HEAD");
  await task.git("commit", "--amend", "-m", "Rewritten");
  expect(await land(repo, "cart")).toMatchObject(held("failed", /each has commits that the other lacks/));
  expect(github.tip("wt/cart")).toBe(theirs);

  await task.git("reset", "--hard", mine);
  const added = await task.commit({ "more.txt": "2" });
  github.change(github.pulls[0]!, { draft: true });
  expect(await land(repo, "cart")).toMatchObject(held("pending", /#1 is a draft/));
  const joined = github.tip("wt/cart")!;
  expect([github.contains(joined, theirs), github.contains(joined, added)]).toEqual([true, true]);

  // Someone squashes the branch on GitHub; the task follows, and its old tip is kept.
  const squashed = github.git("commit-tree", `${joined}^{tree}`, "-p", "main", "-m", "Squashed")!;
  github.git("update-ref", "refs/heads/wt/cart", squashed);
  await land(repo, "cart");
  expect(await task.git("rev-parse", "HEAD", `refs/coppice/superseded/${joined}`)).toBe(`${squashed}\n${joined}`);

  await task.git("commit", "--amend", "-m", "Reworded here");
  await land(repo, "cart");
  expect(github.tip("wt/cart")).toBe(await task.git("rev-parse", "HEAD"));
  expect(github.merges).toEqual([]);

  // A person merges it. The clean-up fails, and the merge stays on record.
  const commit = github.merge(github.pulls[0]!);
  task.write("notes.txt", "unfinished");
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed", commit, removed: false });
  await repo.ok(["wt", "rm", "cart", "--force"]);
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed", commit });
});

test("a conflict or a closed pull request blocks, and no checks at all pass only by the base's own setting", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  const allow = { ".wt.jsonc": '{ "landing": { "allow_no_checks": true } }' };
  await (await repo.task("one")).commit({ "README.md": "one\n", ...allow });
  await (await repo.task("two")).commit({ "README.md": "two\n" });
  expect(await land(repo, "one")).toMatchObject(held("pending", /no check has run/));

  github.change(github.pulls[0]!, { state: "closed" });
  lab.settings({ github: { write_gap_seconds: 0.2 }, landing: { allow_no_checks: true } });
  expect(await land(repo, "one")).toMatchObject(held("blocked", /#1 is closed/));
  expect(await repo.json("show", "one")).toMatchObject({
    pull_request: { number: 1 },
    gate: { verdict: "blocked", reasons: ["#1 is closed"] },
  });

  // The base moves between the gate and the merge, which GitHub has no way to refuse.
  const other = lab.at("shop-seed");
  const late = await other.commit({ "late.txt": "x" });
  await other.git("push", github.bare, "main:late");
  github.inject({ on: /merge$/, before: () => github.git("update-ref", "refs/heads/main", late) });
  expect(await land(repo, "two")).toMatchObject({
    outcome: "landed",
    remarks: [expect.stringMatching(/main moved just/)],
  });
  const [merge, status] = github.requests.slice(-2);
  expect(status!.at - merge!.at).toBeGreaterThanOrEqual(200);

  github.change(github.pulls[0]!, { state: "open" });
  expect(await land(repo, "one")).toMatchObject(held("blocked", /conflicts with main in README.md/));
  expect(writes(github, /update-branch/)).toBe(0);
});

test("landing names the pull request, and work after a squash gets none until it has taken that in", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "1", "secret.txt": "key" });
  await task.commit({ "cart.txt": "2" });
  expect((await repo.wt("land", "cart")).stdout).toMatch(/pending.*Its pull request is http\S+\/pull\/1\n/s);
  github.merge(github.pulls[0]!);
  await repo.json("land", "cart", "--keep");

  await task.git("rm", "-q", "secret.txt");
  await task.commit({});
  expect(await repo.wt("pr", "cart")).toMatchObject({ code: 3, stderr: expect.stringContaining("sync cart --merge") });
  await repo.json("sync", "cart", "--merge");
  await repo.json("pr", "cart");
  github.merge(github.pulls[1]!);
  await repo.json("land", "cart");
  expect([repo.read("cart.txt"), repo.exists("secret.txt")]).toEqual(["2", false]);
});

test("a task whose base is on another remote is not pushed by landing", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  await repo.git("remote", "add", "upstream", github.bare);
  await repo.git("fetch", "-q", "upstream");
  await repo.git("branch", "--set-upstream-to", "upstream/main");
  await (await repo.task("cart")).commit({ "cart.txt": "1" });
  expect(await land(repo, "cart")).toMatchObject(
    held("failed", /upstream\/main, and wt merges only on origin.*wt pr cart/),
  );
  expect([github.tip("wt/cart"), github.requests]).toEqual([null, []]);
});

test("a merged pull request whose changes the base has taken back is not landed, and its task stays", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "1" });
  await land(repo, "cart");
  github.merge(github.pulls[0]!);
  github.advance("main", github.git("rev-parse", "main~1^{tree}")!, "Take it back");
  expect(await land(repo, "cart")).toMatchObject({ ...held("blocked", /does not hold its changes/), removed: false });

  await repo.json("sync", "cart", "--merge");
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed", removed: true, pull_request: { number: 2 } });
  expect(repo.read("cart.txt")).toBe("1");
});

test("a pull request does not bring back a commit that its base has dropped", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  await repo.commit({ secret: "key" });
  await repo.git("push", "-q", "origin", "main");
  await (await repo.task("cart")).commit({ "cart.txt": "1" });
  await land(repo, "cart");
  await repo.git("reset", "-q", "--hard", "HEAD~");
  await repo.git("push", "-qf", "origin", "main");
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /not its own/));

  await repo.json("sync", "cart");
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed" });
  expect([repo.exists("cart.txt"), repo.exists("secret")]).toEqual([true, false]);
});

test("GitHub is not asked for a rebase that would drop the changes in a merge commit", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "1" });
  await repo.commit({ news: "" });
  await repo.git("push", "-q", "origin", "main");
  await task.git("merge", "--no-commit", "main");
  await task.commit({ adapted: "2" });
  expect(await land(repo, "cart", "--method", "rebase")).toMatchObject(held("blocked", /a rebase would drop/));
  expect(github.merges).toEqual([]);
});
