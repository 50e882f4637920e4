import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { Lab } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { filesOn, land } from "./fixtures.ts";

/** The base moves first, so that no method can land the task under its own commit ids by chance. */
async function landedOnce(lab: Lab, method = "squash") {
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await task.commit({ "cart.txt": "1\n", "secret.txt": "key\n" }, "First");
  await task.commit({ "cart.txt": "2\n" }, "Second");
  await repo.commit({ "news.txt": "" });
  await repo.json("land", "cart", "--keep", "--method", method);
  rmSync(task.file("secret.txt"));
  return { repo, task };
}

test.each(orJust(["squash squash", "rebase rebase", "squash merge", "merge squash"], 0, 2))(
  "a task that goes on after landing lands only its new work, deletions included (%s)",
  async (methods) => {
    await using lab = new Lab();
    const [first, second] = methods.split(" ");
    const { repo, task } = await landedOnce(lab, first);
    await task.commit({}, "Delete the secret");
    expect(await repo.json("list")).toMatchObject([{ ahead: 1, merged: "no" }]);
    expect((await repo.wt("rm", "cart")).code).toBe(3);
    await repo.json("land", "cart", "--keep", "--method", second);
    expect(await filesOn(repo)).toEqual(["README.md", "cart.txt", "news.txt"]);

    await task.commit({ "cart.txt": "3\n" }, "Third");
    await (await repo.task("tax")).commit({ "tax.txt": "" });
    expect(await repo.json("conflicts")).toMatchObject({ pairs: [], base: [] });
    expect(await repo.json("show", "cart")).toMatchObject({ commits: [{ subject: "Third" }] });
    expect((await repo.wt("diff", "cart")).stdout.match(/^[+-]\w.*/gm)).toEqual(["-2", "+3"]);
    expect((await land(repo, "cart", "--method", second)).reports).toMatchObject([{ removed: true }]);
    expect(repo.read("cart.txt")).toBe("3\n");
    if (second === "merge") return;
    expect(await repo.git("log", "-2", "--format=%s")).toBe("Third\nDelete the secret");
    expect(await repo.git("log", "--grep=has landed")).toBe("");
  },
);

test.each([[[]], [["--merge"]]])("sync %p keeps its later work, and does not replay the rest", async (flags) => {
  await using lab = new Lab();
  const { repo, task } = await landedOnce(lab);
  await task.commit({ "cart.txt": "3\n" });
  await repo.json("sync", "cart", ...flags);
  expect([task.read("cart.txt"), task.exists("secret.txt"), task.exists("news.txt")]).toEqual(["3\n", false, true]);
  await repo.json("land", "cart");
  expect(await filesOn(repo)).toEqual(["README.md", "cart.txt", "news.txt"]);
});

test("a real conflict after a first landing is still one, and a stopped rebase is the only reason given", async () => {
  await using lab = new Lab();
  const { repo, task } = await landedOnce(lab);
  await task.commit({ "cart.txt": "mine\n" });
  await repo.commit({ "cart.txt": "theirs\n" });
  expect((await repo.json("conflicts")).base).toEqual([{ task: "cart", paths: ["cart.txt"] }]);
  expect((await land(repo, "cart")).reports[0].reasons).toContain("conflicts with main in cart.txt");
  await repo.wt("sync", "cart");
  expect((await repo.wt("land", "cart")).stdout).toMatch(/^cart is blocked:\n.*rebase is in progress.*--continue.*\n$/);
  expect((await repo.json("show", "cart")).gate.checklist[0]).toMatchObject({ condition: "operation" });
});

test("a task that was based on a landed one takes its base, wherever it had left it", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const api = await repo.task("api");
  await api.commit({ "api.txt": "1\n", "draft.txt": "", "stub.txt": "" });
  const ui = await repo.task("ui", "--base", "api");
  rmSync(ui.file("stub.txt"));
  await ui.commit({ "ui.txt": "" }, "UI");
  rmSync(api.file("draft.txt"));
  await api.commit({ "api.txt": "2\n" });

  expect((await land(repo, "api")).reports).toMatchObject([
    { removed: true, remarks: ["main is now the base of ui."] },
  ]);
  expect((await land(repo, "ui")).reports).toMatchObject([{ outcome: "landed", base: "main" }]);
  expect([await filesOn(repo), repo.read("api.txt")]).toEqual([["README.md", "api.txt", "ui.txt"], "2\n"]);
});

test("a landing can be repeated with the name as it was typed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("fix-login")).commit({ a: "a" });
  const [first] = await repo.json("land", "Fix Login");
  expect(await repo.json("land", "Fix Login")).toMatchObject([{ outcome: "landed", commit: first.commit }]);
  expect((await repo.wt("show", "Fix Login")).stderr).toContain("wt restore fix-login");
});
