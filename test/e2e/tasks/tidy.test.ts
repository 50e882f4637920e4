// A large task's space is freed after `wt rm` has returned.
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { contentsOf } from "../../support/contents.ts";
import { Lab, type Place, until } from "../../support/lab.ts";
import { wrapGit } from "../landing/fixtures.ts";

const many = (folder: string) => Array.from({ length: 320 }, (_, n) => `${folder}/${n % 8}/file${n}`);

/** The tidying process stops, with the task's lock, until `go` exists. Its id is in `tidier`. */
async function largeTask(lab: Lab) {
  const repo = await lab.repo("shop", {
    ...Object.fromEntries(many("src").map((name) => [name, name])),
    ".gitignore": "node_modules/\n",
  });
  const task = await repo.task("work");
  task.write("src/0/file0", "edited");
  task.write("src/1/draft", "untracked");
  const before = await contentsOf(task);
  for (const name of many("node_modules")) task.write(name, "");
  wrapGit(
    lab,
    `case "$*" in *kept*ls-files*) echo $PPID >${lab.file("tidier")}
      while [ ! -e ${lab.file("go")} -a -d ${lab.path} ]; do sleep 0.02; done;; esac`,
  );
  const { kept, dropped } = await repo.json("rm", "work", "--force");
  expect(dropped).toEqual(["node_modules"]);
  const tidier = await until("the tidying", () => lab.exists("tidier") && Number(lab.read("tidier")));
  return { repo, task, before, tidier, shelf: repo.at(".git/coppice/kept", kept.id) };
}

const trashOf = (repo: Place) => readdirSync(repo.file(".git/coppice/trash"));
const filesIn = async (shelf: Place) => (await shelf.ok(["find", "tree/src", "-type", "f"])).split("\n").sort();

test("rm returns before anything is deleted, and a restore at that moment gets everything", async () => {
  await using lab = new Lab();
  const { repo, task, before, shelf } = await largeTask(lab);
  expect([task.exists(), (await filesIn(shelf)).length, trashOf(repo).length]).toEqual([false, 321, 1]);
  const restoring = repo.json("restore", "work");
  lab.write("go", "");
  await restoring;
  await until("the trash to be emptied", () => trashOf(repo).length === 0);
  expect(await contentsOf(task)).toEqual(before);

  await repo.json("rm", "work", "--force", "--purge");
  expect(await repo.json("restore")).toEqual([]);
  await until("the trash to be emptied", () => trashOf(repo).length === 0);
});

test.each(["a restore", "the next removal"])(
  "when the tidying is killed half way, %s finds all it needs",
  async (next) => {
    await using lab = new Lab();
    const { repo, task, before, tidier, shelf } = await largeTask(lab);
    process.kill(tidier, "SIGKILL");
    lab.write("go", "");
    // As a kill a moment later would have left it.
    shelf.write("slimmed", `${many("src").slice(1).join("\0")}\0`);
    await shelf.ok(["rm", "-r", "tree/src/2", "tree/src/3/file3"]);
    if (next === "the next removal") {
      await repo.task("other");
      await repo.json("rm", "other");
      await until("the tidying to end", () => !shelf.exists("unstowed") && trashOf(repo).length === 0);
      expect(await filesIn(shelf)).toEqual(["tree/src/0/file0", "tree/src/1/draft"]);
    }
    await repo.json("restore", "work");
    expect(await contentsOf(task)).toEqual(before);
  },
);
