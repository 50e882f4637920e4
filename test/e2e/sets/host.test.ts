import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { cloneOnto, shopOnVm } from "../remote/fixtures.ts";
import { newSet, outcomes } from "./fixtures.ts";

test("a set is made on a host, where fetching one member does not waive the other's commits; and one moves there whole", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const web = await lab.repo("web");
  const webThere = await cloneOnto(vm, web, "web");
  const { set } = await repo.json("-H", "vm", "new", "x", "--also", "web", "--no-workspace", "-a", "none");
  expect(set).toMatchObject([{ repo: there.path }, { repo: webThere.path }]);
  for (const { path } of set) await there.at(path).commit({ "x.txt": "" });
  await repo.json("-H", "vm", "fetch", "x");
  expect((await repo.wt("-H", "vm", "rm", "x")).code).toBe(3);
  expect((await repo.json("-H", "vm", "rm", "x", "--force")).set).toHaveLength(2);

  for (const member of await newSet(repo, [web], "y", "-a", "none")) await member.commit({ "y.txt": "" });
  await repo.json("move", "y", "vm");
  expect(outcomes((await repo.json("-H", "vm", "land", "y"))[0])).toEqual(["landed", "landed"]);
  expect([there.exists("y.txt"), webThere.exists("y.txt")]).toEqual([true, true]);
});
