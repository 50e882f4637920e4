import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { wrapGit } from "../landing/fixtures.ts";

test("when the base moves, list makes a trial merge only for a task that may collide with it", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "old/a": "a\n", "lib/b": "b\n" });
  const changes = { apart: "lib/new", "same-file": "lib/b", "moved-folder": "old/new", "file-or-folder": "docs" };
  for (const [name, file] of Object.entries(changes)) await (await repo.task(name)).commit({ [file]: `${name}\n` });
  await repo.git("mv", "old", "new");
  await repo.commit({ "lib/b": "main\n", "docs/c": "c\n" });
  wrapGit(lab, `case "$*" in merge-tree*|*--strategy=ort*) echo "$*" >>${lab.file("merges")};; esac`);

  const blocked = (await repo.json("list")).filter(({ status }) => status === "blocked").map(({ name }) => name);
  expect(blocked.sort()).toEqual(["file-or-folder", "moved-folder", "same-file"]);
  expect(lab.read("merges")).toContain(await repo.git("rev-parse", "wt/same-file"));
  expect(lab.read("merges")).not.toContain(await repo.git("rev-parse", "wt/apart"));
});
