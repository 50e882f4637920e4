import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { land } from "../landing/fixtures.ts";
import { newSet } from "./fixtures.ts";

test("each member of a stacked set follows its own parent, and none is merged into one that stays behind", async () => {
  await using lab = new Lab();
  const [api, web] = [await lab.repo("api"), await lab.repo("web")];
  await (await web.task("low")).commit({ low: "" }, "Add low");
  const [, x] = await newSet(api, [web], "x");
  await x.commit({ x: "x\n" }, "Add x");
  await web.json("set", "x", "--base", "low");
  for (const member of await newSet(api, [web], "y", "--base", "x")) await member.commit({ y: "y\n" }, "Add y");
  const members = async (repo, ...args: string[]) =>
    (await land(repo, ...args)).reports.map((report) =>
      (report.set ?? [report]).map(({ outcome, base }) => `${outcome} ${base}`).join(", "),
    );

  expect((await land(api, "y", "--stack")).reports).toMatchObject([
    { outcome: "pending", reasons: ["web: it is based on low, which is not part of this landing"] },
    { outcome: "pending" },
  ]);
  expect(await members(web, "y", "--stack", "--dry-run")).toEqual([
    "ready main",
    "empty main, ready main",
    "ready main, ready main",
  ]);

  await web.json("land", "low", "x");
  expect(await api.json("sync", "x", "--stack")).toMatchObject([{ repo: api.path }, { repo: web.path }]);
  expect(await members(api, "y")).toEqual(["landed main, landed main"]);
  expect([await api.git("log", "--format=%s"), await web.git("log", "--format=%s")]).toEqual([
    "Add y\nStart",
    "Add y\nAdd x\nAdd low\nStart",
  ]);
  expect(await lab.json("list", "--all")).toEqual([]);
});
