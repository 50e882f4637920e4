import { expect, test } from "bun:test";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { contentsOf } from "../support/contents.ts";
import { inLab } from "../support/in-lab.ts";
import { CHECKOUT, Lab } from "../support/lab.ts";

const transfer = (place, verb, ...rest) =>
  inLab(
    place,
    "tasks/checkpoints/transfer.ts",
    async (exports, tasks, verb, ...rest) => exports[verb]((await import(tasks)).taskAround("."), ...rest),
    `${CHECKOUT}/src/tasks/task.ts`,
    verb,
    ...rest,
  );

async function stateOf(place) {
  const { files, ...rest } = await contentsOf(place);
  return { ...rest, files: { ...files, ".git": null, large: Bun.hash(files.large) } };
}

test("a task's exact state goes to another repository", async () => {
  await using lab = new Lab();
  const files = { a: "a\n", b: "b\n", c: "c\n", "d/e": "e\n", f: "f\n", g: "g\n", ".gitignore": "*.log\n" };
  const repo = await lab.repo("shop", files);
  await lab.git("clone", "-q", "shop", "there");
  const [task, other] = [await repo.task("tax"), await lab.at("there").task("tax")];
  await repo.commit({ g: "theirs\n" });
  await task.commit({ g: "ours\n" });
  expect((await task.run(["git", "merge", "main"])).code).toBe(1);
  task.write("a", "staged\n");
  task.write("new/é file", "intended\r\n");
  await task.git("add", "a");
  await task.git("add", "-N", "new");
  await task.git("update-index", "--assume-unchanged", "b");
  await task.git("update-index", "--skip-worktree", "c");
  for (const name of ["a", "b", "c"]) task.write(name, "edited\n");
  task.write("large", Buffer.alloc(11 << 20), 0o600);
  rmSync(task.file("d"), { recursive: true });
  symlinkSync("new", task.file("d"));
  chmodSync(task.file("f"), 0o755);
  const before = await stateOf(task);

  const { commits, leftOut } = await transfer(task, "exportCheckpoints", lab.file("parcel"));
  expect(leftOut).toEqual([]);
  await other.git("fetch", "-q", repo.path, ...commits);
  const copied = ["large", ":stray*"];
  for (const name of copied) other.write(name, "copied in");
  expect(await transfer(other, "importCheckpoints", lab.file("parcel"), copied)).toMatchObject({ left_alone: [] });
  expect(await stateOf(other)).toEqual(before);
  expect(await stateOf(task)).toEqual(before);
  expect(await other.git("rev-parse", "MERGE_HEAD")).toBe(await repo.git("rev-parse", "main"));
});
