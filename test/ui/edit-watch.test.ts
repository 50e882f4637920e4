import { expect, test } from "bun:test";
import { mkdirSync, rmSync } from "node:fs";
import { EditWatch } from "../../src/ui/live/edit-watch.ts";
import { Lab, until } from "../support/lab.ts";

test("a write is noticed in a tracked folder, in a new one, and in one that was deleted and made again", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "src/deep/a.ts": "a" });
  const commit = await repo.git("rev-parse", "HEAD");
  const edits = new EditWatch(repo.path);
  lab.defer(() => edits.close());
  const notices = async (change: () => unknown) => {
    await until("earlier events to drain", async () => {
      await edits.reset(commit);
      await Bun.sleep(100);
      return edits.isQuiet;
    });
    change();
    await until(`${change} to be noticed`, () => !edits.isQuiet, 10_000);
  };

  await notices(() => repo.write("src/deep/a.ts", "b"));
  await notices(() => repo.write("new/deep/b.ts", "b"));
  edits.include(["new/deep/b.ts"]);
  await notices(() => repo.write("new/deep/c.ts", "c"));
  await notices(() => mkdirSync(repo.file("empty/inner"), { recursive: true }));
  await notices(() => repo.write("empty/inner/late.ts", ""));
  await notices(() => rmSync(repo.file("src"), { recursive: true }));
  await notices(() => repo.write("src/deep/a.ts", "c"));
  await notices(() => repo.write("src/deep/a.ts", "d"));

  edits.close();
  await edits.reset(commit);
  expect(edits.isQuiet).toBe(false);
});
