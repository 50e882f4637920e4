import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { land, lines } from "./fixtures.ts";

/** A task and its base have each changed a line of a file that `driver` merges. */
async function diverged(lab: Lab, driver: string, more = {}) {
  const repo = await lab.repo("shop", { conf: lines(), ".gitattributes": "conf merge=mine\n" });
  await repo.git("config", "merge.mine.driver", driver);
  const task = await repo.task("cart");
  const head = await task.commit({ conf: lines({ 1: "task" }), ...more });
  const base = await repo.commit({ conf: lines({ 28: "base" }) });
  return { repo, task, head, base };
}

const blockedBy = (text: string) => ({ code: 3, reports: [{ reasons: [expect.stringContaining(text)] }] });

test("a change that merge=ours would drop is not merged, and neither land nor sync drops it", async () => {
  await using lab = new Lab();
  const { repo, task, head, base } = await diverged(lab, "true");
  expect(await repo.json("list")).toMatchObject([{ merged: "no" }]);
  expect(await land(repo, "cart")).toMatchObject(blockedBy("would drop its changes to conf"));
  expect(await repo.wt("sync", "cart")).toMatchObject({ code: 3, stderr: expect.stringContaining("merge driver") });
  expect([await task.git("rev-parse", "HEAD"), await repo.git("rev-parse", "HEAD")]).toEqual([head, base]);

  expect(await repo.wt("sync", "cart", "--merge")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("left out the changes of main to conf"),
  });
  await task.commit({ conf: lines({ 1: "task", 28: "base" }) });
  await repo.json("land", "cart");
  expect(repo.read("conf")).toBe(lines({ 1: "task", 28: "base" }));
});

test.each([
  ["true", "its changes to conf"],
  ["cp %B %A", "the changes of main to conf"],
])("no part of a task lands when the driver %p drops a side", async (driver, lost) => {
  await using lab = new Lab();
  const { repo, base } = await diverged(lab, driver, { "cart.txt": "cart\n" });
  expect(await land(repo, "cart")).toMatchObject(blockedBy(lost));
  expect(await repo.git("rev-parse", "HEAD")).toBe(base);
});

test("a driver that merges both sides in its own way holds nothing back", async () => {
  await using lab = new Lab();
  const { repo } = await diverged(lab, "sort -u %A %B -o %A");
  await repo.json("land", "cart", "--keep");
  expect(repo.read("conf")).toMatch(/^base\n.*\ntask\n$/s);
  expect(await repo.json("list")).toMatchObject([{ merged: "squash" }]);
});
