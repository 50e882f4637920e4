import { symlinkSync } from "node:fs";
import { contentsOf } from "../../support/contents.ts";
import type { Place } from "../../support/lab.ts";

export const FILES = {
  "README.md": "# Shop\n",
  "gone.txt": "old\n",
  "both.txt": "1\n",
  ".gitignore": ".env\nlogs/\nnode_modules/\n",
};

/** A commit, and every kind of uncommitted change. */
export async function workIn(task: Place) {
  await task.commit({ "cart.txt": "cart\n" }, "Add the cart");
  task.write("both.txt", "staged\n");
  await task.git("add", "both.txt");
  task.write("both.txt", "unstaged\r\n");
  await task.ok(["rm", "gone.txt"]);
  task.write("new dir/修复 $(x).bin", crypto.getRandomValues(new Uint8Array(2000)));
  task.write("run.sh", "#!/bin/sh\n", 0o755);
  task.write("intended.txt", "soon\n");
  await task.git("add", "-N", "intended.txt");
  symlinkSync("README.md", task.file("link"));
}

export async function stateOf(task: Place) {
  const { files, index, staged } = await contentsOf(task);
  const own = Object.entries(files).filter(([path]) => !/^(\.git|node_modules)(\/|$)/.test(path));
  return {
    files: Object.fromEntries(own),
    index,
    staged,
    status: await task.git("status", "--porcelain=v2", "--branch"),
  };
}
