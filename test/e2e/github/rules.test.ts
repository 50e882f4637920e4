import { expect, test } from "bun:test";
import { held, hostedRepo, land, polls } from "../../support/hosted.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";

/** A task whose pull request is open, and whose heads each pass the check "test". */
async function proposed(lab) {
  const { repo, github } = await hostedRepo(lab);
  github.roles.set("ann", "write").set("bob", "maintain").set("visitor", "read");
  github.onHead = ({ head }) => github.setCheck(head, "test", "success", null, "");
  const propose = async (name) => {
    const task = await repo.task(name);
    await task.commit({ [`${name}.txt`]: "1" });
    await repo.json("pr", name);
    return { task, pull: github.pulls.at(-1)! };
  };
  return { repo, github, propose, ...(await propose("cart")) };
}

const merges = (github) => github.requests.map(({ line }) => line).filter((line) => /^PUT .*merge/.test(line));

test.each(orJust(["classic", "ruleset"], 1))(
  "an admin's login does not merge past %s rules, and is told of each",
  async (kind) => {
    await using lab = new Lab();
    const { repo, github, pull } = await proposed(lab);
    github.protections.set("main", { kind, approvals: 1, checks: ["test", "deploy"], resolvedThreads: true });
    github.looksToSettle = 3;
    pull.hasOpenThread = true;
    expect((await land(repo, "cart")).reasons).toEqual([
      "main requires 1 approving review on GitHub, and #1 has 0",
      'main requires the check "deploy", which has not reported',
    ]);

    github.review(pull, "ann", "APPROVED");
    github.setStatus(pull.head, "deploy", "success");
    expect(await land(repo, "cart")).toMatchObject(held("pending", /rules of main block #1.*conversation/));
    github.withheld.push(/rules|branches|reviews/);
    expect(await land(repo, "cart")).toMatchObject(held("pending", /rules of main block #1/));
    expect(merges(github)).toEqual([]);

    // A rule that comes in the last moment is not bypassed either.
    github.withheld.length = 0;
    pull.hasOpenThread = false;
    github.inject({ on: /^PUT .*merge/, before: () => Object.assign(pull, { hasOpenThread: true }) });
    expect(await land(repo, "cart")).toMatchObject(held("pending", /conversation must be resolved/));
    pull.hasOpenThread = false;
    if (kind === "classic") github.inject({ on: /merge-async$/, answer: 404 });
    expect(await land(repo, "cart")).toMatchObject({ outcome: "landed", commit: github.tip("main") });
  },
);

test("a request for changes holds on an unprotected branch, across commits, until it is withdrawn", async () => {
  await using lab = new Lab();
  const { repo, github, task, pull } = await proposed(lab);
  for (const person of ["ann", "bob", "visitor"]) github.review(pull, person, "CHANGES_REQUESTED");
  for (let count = 0; count < 100; count++) github.review(pull, "ann", "COMMENTED");
  expect(await land(repo, "cart", "--dry-run")).toMatchObject(held("blocked", /on GitHub by ann, bob$/));

  await task.commit({ "cart.txt": "2" });
  github.review(pull, "bob", "APPROVED");
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /on GitHub by ann$/));
  expect((await repo.json("show", "cart")).gate).toMatchObject({ verdict: "blocked" });
  github.withheld.push(/permission/);
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /by ann, visitor$/));

  github.withheld.length = 0;
  github.reviews[0]!.state = "DISMISSED";
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed" });
  expect(merges(github)).toEqual(["PUT pulls/1/merge"]);
});

test("only the newest run of a check counts, and one that no commit can fix has not failed", async () => {
  await using lab = new Lab();
  const { repo, github, pull } = await proposed(lab);
  const run = (name, conclusion, more = {}) =>
    Object.assign(github.setCheck(pull.head, name, conclusion, null, ""), more);
  run("lint", "cancelled");
  run("lint", "success");
  run("build", "failure", { workflow: "server" });
  run("build", "success", { workflow: "client" });
  expect((await land(repo, "cart")).reasons).toEqual(['check failed: "build"']);

  run("build", "success", { workflow: "server" });
  run("deploy", "action_required");
  run("docs", "cancelled");
  const halted = await land(repo, "cart");
  expect(halted).toMatchObject(held("pending", /"deploy" waits for a person/));
  expect(halted).toMatchObject(held("pending", /"docs" was cancelled/));
  expect(halted.checks.filter(({ state }) => state === "failed")).toEqual([]);

  run("deploy", "success");
  run("docs", "success", { event: "push" });
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed" });
});

test("a token that may not read check runs goes by Actions, and by GitHub's summary for the rest", async () => {
  await using lab = new Lab();
  const { repo, github, pull, propose } = await proposed(lab);
  github.withheld.push(/check-runs/);
  github.setCheck(pull.head, "test", "failure", null, "");
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /check failed: "test"/));
  github.setCheck(pull.head, "test", "success", null, "");
  github.setCheck(pull.head, "another app's", "failure");
  expect(await land(repo, "cart")).toMatchObject(held("pending", /token may not read has not passed/));
  github.setCheck(pull.head, "another app's", "success");
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed" });

  await propose("tax");
  github.withheld.push(/actions|status/);
  expect(await land(repo, "tax")).toMatchObject(held("pending", /sees none/));
  github.protections.set("main", { kind: "ruleset", checks: ["test"] });
  expect(await land(repo, "tax")).toMatchObject({ outcome: "landed" });
});

test("a forbidden merge method gives way to an allowed one, unless it was asked for", async () => {
  await using lab = new Lab();
  const { repo, github, propose } = await proposed(lab);
  github.methods = ["merge", "rebase"];
  expect(await land(repo, "cart", "--method", "squash")).toMatchObject(held("blocked", /only merge or rebase/));
  expect(await land(repo, "cart")).toMatchObject({ remarks: [expect.stringMatching(/method was merge/)] });

  const { task } = await propose("tax");
  github.protections.set("main", { kind: "ruleset", linear: true });
  const side = await task.git("commit-tree", "main^{tree}", "-p", "main", "-m", "Side");
  await task.git("merge", "--no-ff", "--no-commit", side);
  await task.commit({ "in-merge.txt": "1" });
  expect(await land(repo, "tax")).toMatchObject(held("blocked", /a rebase would drop/));
  await task.git("reset", "--soft", "main");
  await task.commit({});
  expect(await land(repo, "tax")).toMatchObject({ outcome: "landed" });
  expect(github.merges.map(({ method }) => method)).toEqual(["merge", "rebase"]);
});

test("a merge queue is joined and not bypassed, and only its merge is a landing", async () => {
  await using lab = new Lab();
  const { repo, github, task, pull } = await proposed(lab);
  github.protections.set("main", { kind: "ruleset", queue: true });
  const other = lab.at("shop-seed");
  await other.commit({ "tax.txt": "7" });
  await other.git("push", github.bare, "main");
  const { head } = pull;
  github.inject({ on: /merge-async$/, answer: 404 }, { on: /merge-async$/, answer: "drop", applied: true });
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /does not let wt join/));
  expect(await land(repo, "cart")).toMatchObject(held("pending", /did not answer/));
  for (const _ of [1, 2]) expect(await land(repo, "cart")).toMatchObject(held("pending", /in GitHub's merge queue/));
  expect([pull.timeline.length, pull.head, github.merges, task.exists()]).toEqual([1, head, [], true]);

  pull.timeline.push("removed_from_merge_queue");
  expect(await land(repo, "cart")).toMatchObject(held("blocked", /taken out of the merge queue/));
  await land(repo, "cart");
  expect(github.isQueued(pull)).toBe(true);
  const commit = github.merge(pull);
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed", commit, removed: true, remarks: [] });
});

test("a queue that no ruleset names is waited for, and joined when a refused merge tells of it", async () => {
  await using lab = new Lab();
  const { repo, github, pull } = await proposed(lab);
  const addQueue = () => github.protections.set("main", { kind: "classic", queue: true });
  addQueue();
  expect(await land(repo, "cart")).toMatchObject(held("pending", /rules of main block #1/));
  expect(merges(github)).toEqual([]);

  github.protections.clear();
  github.roles.set(github.login, "write");
  github.inject({ on: /^PUT .*merge$/, before: addQueue });
  expect(await land(repo, "cart")).toMatchObject(held("pending", /in GitHub's merge queue/));
  expect([github.isQueued(pull), github.merges]).toEqual([true, []]);
});

test("in a stack of GitHub's own, only the lowest is merged", async () => {
  await using lab = new Lab();
  const { repo, github, pull } = await proposed(lab);
  await (await repo.task("top", "--base", "wt/cart")).commit({ "top.txt": "1" });
  await repo.json("pr", "top");
  for (const each of github.pulls) each.stackBase = "main";
  expect(await land(repo, "top")).toMatchObject(held("pending", /lies above wt\/cart/));
  expect(await land(repo, "cart")).toMatchObject({ outcome: "landed" });
  expect(github.merges).toMatchObject([{ number: pull.number }]);
});

test("the daemon waits for an approval and for the queue at three requests a poll, and goes on after each", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab, { ".wt.jsonc": '{ "landing": { "required_reviews": 0 } }' });
  github.roles.set("ann", "write");
  github.protections.set("main", { kind: "ruleset", approvals: 1, queue: true });
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  await shellAgent(repo, "lead", `touch cart.txt; ${say({ decision: "implemented" })}`);
  await repo.json("agent", "implement", "lead", "cart");
  await startDaemon(lab, "--poll", "100ms");
  const idlesAt = async (reason) => {
    await until(String(reason), () => reason.test(github.statuses.at(-1)?.description ?? ""));
    await polls(github, 3);
    const idle = await polls(github, 2);
    expect(idle.map((poll) => poll.map(({ status }) => status))).toEqual(Array(2).fill([304, 304, 304]));
  };
  await idlesAt(/requires 1 approving review/);
  const pull = github.pulls[0]!;
  github.review(pull, "ann", "APPROVED");
  await idlesAt(/in GitHub's merge queue/);
  pull.timeline.push("removed_from_merge_queue");
  await idlesAt(/taken out/);
  expect([merges(github).length, github.merges]).toEqual([1, []]);
});
