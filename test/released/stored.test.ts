import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { VERSION } from "../../src/platform/version.ts";
import { FIXTURES, Lab } from "../support/lab.ts";
import { thawStored } from "./stored.ts";
import { REMOVED_FILES } from "./workday.ts";

const archives = readdirSync(`${FIXTURES}/released`).filter((name) => name.endsWith(".tar.gz"));

/** Advice may be reworded, and git changed how it spells UTC. */
const facts = (value) =>
  JSON.parse(JSON.stringify(value).replaceAll("+00:00", "Z"), (key, item) => (key === "next" ? undefined : item));

test("each release's data is among those that must open", () => {
  expect(archives).toEqual(expect.arrayContaining(["stored-0.1.0.tar.gz", `stored-${VERSION}.tar.gz`]));
});

test.each(archives)("%s opens whole, and its work goes on", async (archive) => {
  await using lab = new Lab();
  const answers = await thawStored(lab, `${FIXTURES}/released/${archive}`);
  const repo = lab.at("shop");
  for (const [line, answer] of Object.entries(answers))
    expect(facts({ [line]: await repo.json(...line.split(" ")) })).toMatchObject(facts({ [line]: answer }));

  const restored = repo.at((await repo.json("restore", "removed")).path);
  for (const [name, text] of Object.entries(REMOVED_FILES)) expect(restored.read(name)).toBe(text);
  expect([await restored.git("show", ":b.txt"), await restored.git("show", "HEAD:b.txt")]).toEqual([
    "staged",
    "committed",
  ]);

  if (repo.exists(".worktrees/undone")) {
    await repo.json("undo", "undone", "--redo");
    expect(repo.read(".worktrees/undone/cart.txt")).toBe("cart\n");
  }

  const api = repo.at(".worktrees/api");
  expect(await api.json("mail", "read")).toMatchObject([{ from: "web", topic: "合計", body: "I need totals." }]);
  expect(await api.git("status", "--porcelain")).toBe("");
  const [queued] = await repo.json("job", "list", "--state", "queued");
  expect(await repo.json("job", "run", queued.id)).toMatchObject({ state: "succeeded" });
  expect(await repo.json("land", "task-001")).toMatchObject([{ outcome: "landed" }]);
  expect(repo.read("cart.txt")).toBe("cart\n");
});
