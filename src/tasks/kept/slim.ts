import { lstatSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { writeAtomic } from "../../platform/files.ts";
import { removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { type Kept, keptPath } from "./shelf.ts";

/**
 * Deletes from a shelved worktree what can be made again. A tracked file goes only if git called it clean and
 * nothing has touched it since its checkout; so line endings, modes and last-moment writes all survive.
 */
export function slim(
  repo: Repo,
  kept: Kept,
  tree: string,
  cleanFiles: string[],
  checkout: { from: number; to: number },
): void {
  const untouched = cleanFiles.filter((path) => {
    const changedAt = lstatSync(`${tree}/${path}`, { throwIfNoEntry: false })?.ctimeMs ?? -1;
    return changedAt >= checkout.from && changedAt <= checkout.to;
  });
  noteSlimmed(repo, kept.id, untouched);
  const folders = new Set<string>();
  for (const path of untouched) {
    unlinkSync(`${tree}/${path}`);
    for (let folder = dirname(path); folder !== "." && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  }
  for (const folder of [...folders].sort().reverse()) removeEmptyFolder(join(tree, folder));
  for (const folder of kept.dropped) removeTree(join(tree, folder));
}

export function noteSlimmed(repo: Repo, id: string, paths: string[]): void {
  writeAtomic(keptPath(repo, id, "slimmed"), paths.map((path) => `${path}\0`).join(""), { durable: false });
}
