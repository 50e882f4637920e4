import { expect, test } from "bun:test";
import { lendPackedRefs } from "../../src/git/packed-refs.ts";
import { locate } from "../../src/git/repo.ts";
import { Lab } from "../support/lab.ts";

test("packed-refs stays lent until the last of one process's sandboxes has ended", async () => {
  await using lab = new Lab();
  const folder = await lab.repo();
  await folder.git("pack-refs", "--all");
  const { repo } = locate(folder.path);
  const [first, second] = [await lendPackedRefs(repo), await lendPackedRefs(repo)];
  await first[Symbol.asyncDispose]();
  expect(folder.exists(".git/packed-refs.d")).toBe(true);
  await second[Symbol.asyncDispose]();
  expect(folder.exists(".git/packed-refs.d")).toBe(false);
});
