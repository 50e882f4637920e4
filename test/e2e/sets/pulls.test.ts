import { expect, test } from "bun:test";
import { hostedRepo, land, neighbourRepo } from "../../support/hosted.ts";
import { Lab } from "../../support/lab.ts";
import { newSet, outcomes } from "./fixtures.ts";

test("pull requests link to each other, and none merges until all are ready, with a local member checked against them", async () => {
  await using lab = new Lab();
  const { repo: shop, github } = await hostedRepo(lab);
  const { repo: web, github: other } = await neighbourRepo(lab, github, "web");
  github.looksToSettle = other.looksToSettle = 0;
  const docs = await lab.repo("docs", { ".wt.jsonc": JSON.stringify({ verify: ['cmp c.txt "$WT_SET_WEB/b.txt"'] }) });
  await docs.json("trust");
  const [a, b, c] = await newSet(shop, [web, docs], "tax");
  const heads = [await a.commit({ "a.txt": "7" }, "Add tax\n\nWhy it is so."), await b.commit({ "b.txt": "7" })];
  await c.commit({ "c.txt": "7" });
  const merges = () => [github.merges.length, other.merges.length, Number(docs.exists("c.txt"))];

  expect((await docs.json("pr", "tax")).set).toMatchObject([{ repo: shop.path }, { repo: web.path }]);
  expect(other.pulls[0].body).toContain("acme/shop/pull/1");
  github.setCheck(heads[0], "test", "success");
  expect(await land(web, "tax")).toMatchObject({
    outcome: "pending",
    reasons: [expect.stringMatching(/^web: no check/)],
  });
  const [first, second] = [github.pulls[0], other.pulls[0]];
  expect(first.body).toMatch(/^Why it is so\.\n\n.*1\. This one\n2\. \S+acme\/web\/pull\/1\n/s);
  expect(second.body).toMatch(/1\. \S+acme\/shop\/pull\/1\n2\. This one/);

  other.setCheck(heads[1], "test", "failure");
  expect(outcomes(await land(shop, "tax"))).toEqual(["pending", "blocked", "pending"]);
  other.setCheck(heads[1], "test", "success");
  other.methods = ["merge"];
  expect(outcomes(await land(shop, "tax", "--method", "squash"))).toEqual(["pending", "blocked", "pending"]);
  expect(merges()).toEqual([0, 0, 0]);

  other.inject({ on: /merge$/, answer: 405, message: "Base branch was modified" });
  const { code, stdout } = await shop.wt("land", "tax");
  expect([code, merges(), a.exists()]).toEqual([3, [1, 0, 0], true]);
  expect(stdout).toContain("tax has landed in shop, but not in web, docs.");
  expect(outcomes(await land(shop, "tax"))).toEqual(["landed", "landed", "landed"]);
  expect([merges(), await shop.json("list", "--all")]).toEqual([[1, 1, 1], []]);
  expect(github.requests.filter(({ line }) => line.startsWith("PATCH"))).toHaveLength(1);
});
