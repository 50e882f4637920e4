import { expect, test } from "bun:test";
import { mergeInFolder } from "../../src/git/old-merge.ts";
import { Lab } from "../support/lab.ts";

test("it follows attributes, keeps a conflicting submodule in the tree, and leaves the repository alone", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "docs/log": "start\n", "docs/.gitattributes": "log merge=union\n", f: "0\n" });
  await repo.git("config", "rerere.enabled", "true");
  await repo.git("config", "merge.ff", "only");
  const side = async (digit: string) => {
    await repo.git("switch", "-q", "--detach", "main");
    repo.write("docs/log", `start\n${digit}\n`);
    repo.write("f", `${digit}\n`);
    await repo.git("add", "docs", "f");
    await repo.git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},lib`);
    await repo.git("commit", "-q", "-m", digit);
    return repo.git("rev-parse", "HEAD");
  };
  const pair: [string, string] = [await side("1"), await side("2")];
  const files = () => repo.ok(["sh", "-c", "find . -path ./.git/objects -prune -o -type f -exec cksum {} + | sort"]);
  const before = await files();

  const { tree, paths } = await mergeInFolder(repo.path, pair, {});
  expect([...new Set(paths)]).toEqual(["f", "lib"]);
  expect(await repo.git("show", `${tree}:docs/log`)).toBe("start\n1\n2");
  expect(await repo.git("rev-parse", `${tree}:lib`)).toBe("1".repeat(40));
  expect(await files()).toBe(before);
});
