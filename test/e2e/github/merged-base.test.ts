import { expect, test } from "bun:test";
import { held, hostedRepo, land } from "../../support/hosted.ts";
import { Lab } from "../../support/lab.ts";

/** `next` is based on `fix`, and changes the same line. */
async function stack(lab, ...proposed) {
  const { repo, github } = await hostedRepo(lab);
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  await (await repo.task("fix")).commit({ "a.txt": "fix\n" });
  await (await repo.task("next", "--base", "wt/fix")).commit({ "a.txt": "next\n" });
  for (const name of proposed) await repo.json("pr", name);
  return { repo, github };
}

test.each([
  ["landed", ["fix", "next"], (repo) => repo.json("land", "fix")],
  ["landed before it had a pull request", [], (repo) => repo.json("land", "fix")],
  ["was merged on GitHub", ["fix", "next"], (_, github) => github.merge(github.pulls[0], "merge")],
  [
    "was squashed and deleted on GitHub",
    ["fix", "next"],
    (_, github) => github.merge(github.pulls[0]) && github.deleteMergedBranch(github.pulls[0]),
  ],
  [
    "was merged on GitHub just before it was",
    ["fix", "next"],
    (_, github) => github.pulls.map((pull) => github.merge(pull)),
  ],
])("a task whose parent %s lands on main", async (_, proposed, mergeParent) => {
  await using lab = new Lab();
  const { repo, github } = await stack(lab, ...proposed);
  await mergeParent(repo, github);
  const first = await land(repo, "next");
  // After a merge commit, GitHub first updates the branch.
  const last = first.outcome === "pending" ? await land(repo, "next") : first;
  expect(last).toMatchObject({ outcome: "landed", base: "main" });
  expect(github.git("show", "main:a.txt")).toBe("next");
});

test("landing a parent moves its child's pull request at once, and a child that landed in it stays landed", async () => {
  await using lab = new Lab();
  const { repo, github } = await stack(lab, "fix", "next");
  await (await repo.task("side", "--base", "wt/fix")).commit({ "side.txt": "1" });
  expect(await land(repo, "side", "--keep")).toMatchObject({ outcome: "landed", base: "wt/fix" });
  expect((await land(repo, "fix")).remarks).toContain("main is now the base of next.");
  expect(github.pulls.map(({ base }) => base)).toEqual(["main", "main", "wt/fix"]);
  expect([(await land(repo, "side")).outcome, github.pulls.length]).toEqual(["landed", 3]);
});

test("someone else's merged branch is no place to land, unless it is meant to go on", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  const other = lab.at("shop-seed");
  await other.commit({ "theirs.txt": "1" });
  await other.git("push", github.bare, "HEAD:refs/heads/theirs", "HEAD:refs/heads/develop");
  await repo.git("fetch", "-q");
  for (const base of ["theirs", "develop"]) {
    await (await repo.task(`on-${base}`, "--base", `origin/${base}`)).commit({ "mine.txt": "1" });
    github.merge(github.openPull(base));
  }
  expect(await land(repo, "on-develop")).toMatchObject({ outcome: "landed", base: "develop" });
  expect(await land(repo, "on-theirs")).toMatchObject(held("blocked", /theirs, was merged into main already/));
  github.merge(github.pulls.at(-1)!);
  expect(await land(repo, "on-theirs")).toMatchObject({ ...held("blocked", /main does not have it/), removed: false });
});
