import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { aliasWords } from "../../src/guard/alias-words.ts";
import { Checkouts } from "../../src/guard/git/checkouts.ts";
import { planPush } from "../../src/guard/git/push-plan.ts";
import { pushUrls } from "../../src/guard/git/remotes.ts";
import { shellLine } from "../../src/platform/shell-quote.ts";
import { Lab } from "../support/lab.ts";

test("the plan covers every ref and remote that the real git would push to", async () => {
  await using lab = new Lab();
  const shop = await lab.clone();
  for (const name of ["fork", "mirror"]) await lab.git("clone", "-q", "--bare", "shop-origin.git", `${name}.git`);
  await shop.git("remote", "add", "fork", lab.file("fork.git"));
  await shop.git("switch", "-q", "-c", "feature", "origin/main");
  await shop.commit({ "a.txt": "a" });
  await shop.ok(["sh", "-ec", "git branch other; git branch -f main; git tag v1"]);
  const checkout = await new Checkouts().now({ cwd: shop.path, env: { HOME: lab.home.path } });

  const settings = fc.subarray(
    [
      ...["upstream", "current", "matching", "nothing", "tracking"].map((mode) => ["push.default", mode]),
      ["remote.pushDefault", "fork"],
      ["branch.feature.pushRemote", "origin"],
      ["remote.origin.push", "refs/heads/*:refs/heads/review/*"],
      ["remote.fork.push", "+refs/heads/feature:refs/heads/main"],
      ["remote.fork.pushurl", lab.file("mirror.git")],
      [`url.${lab.file("mirror")}.pushInsteadOf`, lab.file("shop-origin")],
      [`url.${lab.file("fork")}.insteadOf`, lab.file("shop-origin")],
    ] as [string, string][],
    { maxLength: 3 },
  );
  const refspecs =
    "HEAD @ feature +feature heads/feature main v1 HEAD:main other:heads/main v1:v2 :main : HEAD:refs/x/y";
  const operands = fc.tuple(fc.constantFrom("origin", "fork"), fc.subarray(refspecs.split(" "), { maxLength: 2 }));
  const args = fc
    .tuple(fc.subarray(["-u", "-uf", "--tags", "--all", "-d"], { maxLength: 1 }), fc.option(operands, { freq: 3 }))
    .map(([flags, named]) => [...flags, ...(named?.flat() ?? [])]);

  let pushes = 0;
  await fc.assert(
    fc.asyncProperty(settings, args, async (entries, words) => {
      const overrides = entries.flatMap(([key, value]) => ["-c", `${key}=${value}`]);
      const { stdout } = await shop.run(["git", ...overrides, "push", "--dry-run", "--porcelain", ...words]);
      const real = Array.from(stdout.matchAll(/^.\t\S*:(\S+)\t/gm), ([, ref]) => ref!);
      if (real.length === 0) return;
      pushes++;
      const config = checkout.config.with(...entries);
      const plan = planPush(words, { ...checkout, config });
      const planned = plan.updates.map(({ ref }) => ref);
      expect(pushUrls(config, plan.remote)).toEqual([/^To (.*)/m.exec(stdout)![1]!]);
      expect(real.filter((ref) => !planned.some((name) => new Bun.Glob(name.replace("*", "**")).match(ref)))).toEqual(
        [],
      );
      expect(planned.filter((name) => !name.includes("*") && !real.includes(name))).toEqual([]);
    }),
  );
  expect(pushes).toBeGreaterThan(80);
});

test("an alias splits back into the words that were quoted into it", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      expect(aliasWords(shellLine(words))).toEqual(words);
    }),
  );
  expect(aliasWords('log --format="%h \\"%s\\"" (a;b) $c')).toEqual(["log", '--format=%h "%s"', "(a;b)", "$c"]);
});
