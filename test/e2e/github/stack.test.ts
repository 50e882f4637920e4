import { expect, test } from "bun:test";
import { hostedRepo } from "../../support/hosted.ts";
import { Lab } from "../../support/lab.ts";
import { land } from "../landing/fixtures.ts";
import { newSet } from "../sets/fixtures.ts";

async function stack(lab: Lab) {
  const { repo, github } = await hostedRepo(lab);
  github.looksToSettle = 0;
  const tasks = [];
  for (const [name, base] of [
    ["api", "main"],
    ["ui", "api"],
    ["theme", "ui"],
  ] as const) {
    tasks.push(await repo.task(name, "--base", base));
    await tasks.at(-1)!.commit({ [name]: `${name}\n` }, `Add ${name}`);
  }
  const [api, , theme] = tasks;
  /** What the page of each open pull request lists. */
  const pages = () =>
    github.pulls.flatMap(({ state, base, branch }) =>
      state === "open" ? `${base}: ${github.git("log", "--format=%s", `${base}..${branch}`)}` : [],
    );
  const amend = async () => {
    api!.write("api", "reviewed\n");
    await api!.git("commit", "-qa", "--amend", "--no-edit");
  };
  return { repo, github, theme: theme!, pages, amend };
}

test("a stack of three lands as three pull requests, with the bottom one amended in review", async () => {
  await using lab = new Lab();
  const { repo, github, pages, amend } = await stack(lab);
  expect(await repo.wt("pr", "ui")).toMatchObject({ code: 1, stderr: expect.stringContaining("wt pr ui --stack") });
  expect(await repo.wt("pr", "ui", "--stack")).toMatchObject({
    code: 0,
    stdout: [1, 2, 3].map((number) => `http://github.localhost/acme/shop/pull/${number}\n`).join(""),
  });
  const opened = ["main: Add api", "wt/api: Add ui", "wt/ui: Add theme"];
  expect(pages()).toEqual(opened);

  github.roles.set("ann", "write");
  github.review(github.pulls[0]!, "ann", "CHANGES_REQUESTED");
  github.setCheck(github.pulls[0]!.head, "test", "success");
  expect((await land(repo, "theme", "--stack")).reports.map(({ outcome }) => outcome)).toEqual([
    "blocked",
    "pending",
    "pending",
  ]);
  await amend();
  expect(await repo.json("pr", "api", "--stack")).toMatchObject(Array(3).fill({ outcome: "pushed" }));
  expect([pages(), github.git("show", "wt/theme:api")]).toEqual([opened, "reviewed"]);

  github.review(github.pulls[0]!, "ann", "APPROVED");
  github.setCheck(github.pulls[0]!.head, "test", "success");
  const heads = [];
  github.onHead = ({ number, base }) => heads.push(`#${number} on ${base}`);
  expect((await land(repo, "api", "--stack")).reports).toMatchObject([
    { outcome: "landed", removed: true },
    { outcome: "pending", base: "main" },
    { outcome: "pending" },
  ]);
  expect([pages(), heads]).toEqual([
    ["main: Add ui", "wt/ui: Add theme"],
    ["#2 on main", "#3 on wt/ui"],
  ]);

  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  github.onHead(github.pulls[1]!);
  expect((await land(repo, "api", "--stack")).code).toBe(0);
  expect(github.git("log", "--format=%s", "--name-only", "-3", "main")).toBe(
    "Add theme (#3)\n\ntheme\nAdd ui (#2)\n\nui\nAdd api (#1)\n\napi",
  );
  expect([github.git("show", "main:api"), github.pulls.length, await repo.json("list")]).toEqual(["reviewed", 3, []]);
});

test("a reviewer's commit outlives the merge of an amended parent, a busy child is only retargeted, and a pull request follows its base", async () => {
  await using lab = new Lab();
  const { repo, github, theme, pages, amend } = await stack(lab);
  github.onHead = ({ head }) => github.setCheck(head, "test", "success");
  await repo.json("pr", "api", "--stack");
  await amend();
  await repo.git("push", "-qf", "origin", "wt/api");
  const reviewer = lab.at("shop-seed");
  await reviewer.git("pull", "-q", github.bare, "wt/ui");
  const suggestion = await reviewer.commit({ hint: "hint\n" }, "Suggest");
  await reviewer.git("push", "-q", github.bare, "HEAD:wt/ui");
  github.noticePushes();
  github.merge(github.pulls[0]!);

  expect(await repo.json("pr", "theme", "--stack")).toMatchObject([
    { outcome: "landed" },
    { outcome: "pushed" },
    { outcome: "pushed" },
  ]);
  expect(github.contains(github.tip("wt/ui")!, suggestion)).toBe(true);
  expect([github.git("diff", "--name-only", "main...wt/ui"), pages()[1]]).toEqual(["hint\nui", "wt/ui: Add theme"]);
  expect(github.pulls[1]!.base).toBe("main");

  theme.write("theme", "draft\n");
  const before = github.tip("wt/theme");
  expect((await land(repo, "ui")).reports[0].remarks.join()).toMatch(/Did not restack theme: .*uncommitted/);
  expect([github.pulls[2]!.base, github.tip("wt/theme"), theme.read("theme")]).toEqual(["main", before, "draft\n"]);
  await theme.commit({}, "Finish");
  await repo.json("pr", "theme");
  expect(pages()).toEqual(["main: Finish\nAdd theme"]);

  await repo.git("push", "-q", "origin", "origin/main~:refs/heads/release");
  await repo.json("set", "theme", "--base", "release");
  expect((await land(repo, "theme", "--dry-run")).reports[0].reasons.join()).toContain("yet to follow");
  await repo.json("pr", "theme");
  expect(pages()).toEqual(["release: Finish\nAdd theme"]);
});

test("a task is not rebased onto a remote that lacks its parent's landing, and a set's member off GitHub is left out", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  await (await repo.task("api")).commit({ api: "api\n" }, "Add api");
  const docs = await lab.repo("docs");
  await docs.git("branch", "wt/api");
  const [, ui] = await newSet(docs, [repo], "ui", "--base", "wt/api");
  await ui!.commit({ ui: "ui\n" }, "Add ui");
  // Within one second, and on the same parent, the squash would be the very commit that it squashes.
  await repo.commit({ news: "news\n" });
  await repo.json("land", "api", "--route", "local");
  expect(await repo.wt("pr", "ui")).toMatchObject({ code: 3, stderr: expect.stringContaining("Push main first") });
  await repo.git("push", "-q", "origin", "main");
  expect(await docs.json("pr", "ui", "--stack")).toMatchObject([{ repo: repo.path, outcome: "opened" }]);
  expect([github.pulls[0]!.base, github.git("log", "--format=%s", "main..wt/ui")]).toEqual(["main", "Add ui"]);
});
