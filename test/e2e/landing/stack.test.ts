import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { ageGit, filesOn, land } from "./fixtures.ts";

async function stack(lab: Lab, ...flags: string[]) {
  const repo = await lab.repo();
  const api = await repo.task("api");
  await api.commit({ api: "api\n" });
  const secret = await api.commit({ secret: "secret\n" }, "Secret");
  const ui = await repo.task("ui", "--base", "api", ...flags);
  await ui.commit({ ui: "ui\n" });
  return { repo, api, ui, secret };
}

test.each(orJust(["squash", "merge", "rebase"], 0))(
  "what a parent dropped does not come back through its child (%s)",
  async (method) => {
    await using lab = new Lab();
    if (method === "rebase") ageGit(lab, "2.34.1");
    const { repo, api, secret } = await stack(lab, "--allow", "ui");
    await api.git("reset", "--hard", "HEAD~");
    expect((await repo.wt("diff", "ui")).stdout.match(/^[+-]\w.*/gm)).toEqual(["+ui"]);
    expect((await land(repo, "--all", "--method", method)).reports).toMatchObject([
      { name: "api", removed: true },
      { name: "ui", base: "main", removed: true, remarks: [expect.stringContaining("Left out 1 commit")] },
    ]);
    expect(await filesOn(repo)).toEqual(["README.md", "api", "ui"]);
    expect(await repo.git("rev-list", "main")).not.toContain(secret);
  },
);

test.each([[[]], [["--merge"]]])("sync %p follows a parent that is rewritten again and again", async (flags) => {
  await using lab = new Lab();
  const { repo, api } = await stack(lab);
  for (const file of ["first", "second"]) {
    await api.git("reset", "--hard", "HEAD~");
    await api.commit({ [file]: file });
    expect(await repo.wt("sync", "ui", ...flags)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Left out 1"),
    });
    expect(await filesOn(repo, "wt/ui")).toEqual(["README.md", "api", file, "ui"]);
    expect(await repo.json("sync", "ui", ...flags)).toMatchObject({ updated: false });
  }
});

test.each(["rebase", "merge"])("a task's own changes are still known after a person's git %s", async (verb) => {
  await using lab = new Lab();
  const { repo, api, ui } = await stack(lab);
  await api.commit({ later: "later\n" });
  await ui.git(verb, "wt/api");
  await api.git("reset", "--hard", "HEAD~2");
  await api.commit({ last: "last\n" });
  await repo.git("gc", "-q", "--prune=now");
  expect((await repo.wt("diff", "ui")).stdout.match(/^[+-]\w.*/gm)).toEqual(["+ui"]);
  await repo.json("land", "api", "ui");
  expect(await filesOn(repo)).toEqual(["README.md", "api", "last", "ui"]);
});

test("commits that a person moved from the base to a branch are that branch's own", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  for (const name of ["adopted", "handmade"]) {
    await repo.commit({ [name]: name });
    await repo.git("branch", name);
    await repo.git("reset", "--hard", "HEAD~");
  }
  await repo.task("adopted", "--branch", "adopted");
  await repo.git("worktree", "add", "-q", ".worktrees/handmade", "handmade");
  await repo.json("land", "--all");
  expect(await filesOn(repo)).toEqual(["README.md", "adopted", "handmade"]);
});

test("the children of a pruned parent take its base", async () => {
  await using lab = new Lab();
  const { repo } = await stack(lab);
  await repo.json("land", "api", "--keep");
  expect(await repo.json("prune")).toMatchObject([{ name: "api", removed: true }]);
  expect((await land(repo, "ui")).reports).toMatchObject([{ base: "main", removed: true }]);
  expect(await filesOn(repo)).toEqual(["README.md", "api", "secret", "ui"]);
});

test("the children of a discarded parent go on without its commits, or back to it when it is restored", async () => {
  await using lab = new Lab();
  const { repo } = await stack(lab);
  await repo.json("rm", "api", "--discard-commits");
  expect(await repo.json("show", "ui")).toMatchObject({ base: "main", ahead: 1 });
  await repo.json("restore", "api", "--as", "again");
  expect(await repo.json("show", "ui")).toMatchObject({ base: "wt/again", ahead: 1 });
  await repo.json("rm", "again", "--discard-commits");
  await repo.json("land", "ui");
  expect(await filesOn(repo)).toEqual(["README.md", "ui"]);
});

test("what a child landed in a parent that is then discarded is the child's own again", async () => {
  await using lab = new Lab();
  const { repo, ui } = await stack(lab);
  await repo.json("land", "ui", "--keep", "--method", "rebase");
  await ui.commit({ more: "more\n" });
  await repo.json("rm", "api", "--discard-commits");
  await repo.json("land", "ui");
  expect(await filesOn(repo)).toEqual(["README.md", "more", "ui"]);
});

test("a child that is restored after the tasks under it have landed takes the base that is left", async () => {
  await using lab = new Lab();
  const { repo } = await stack(lab);
  await (await repo.task("theme", "--base", "ui")).commit({ theme: "theme\n" });
  await repo.json("rm", "theme", "--discard-commits");
  await repo.json("land", "--all");
  await repo.json("restore", "theme");
  await repo.json("restore", "ui");
  expect((await land(repo, "theme")).reports).toMatchObject([{ outcome: "landed", base: "main" }]);
  expect(await filesOn(repo)).toEqual(["README.md", "api", "secret", "theme", "ui"]);
});
