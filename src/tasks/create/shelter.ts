// A set-up is written for an empty task, and may overwrite anything. Before it runs again, all that git could not give
// back is copied into the task's git folder, where it also outlasts a kill.

import { constants, cpSync, lstatSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { isWithin, realPath, withTilde } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import { walk } from "../dependencies/tree.ts";
import { fingerprintOf, includedFiles } from "../included.ts";
import { dependencyFolderOf, looksRegenerable } from "../regenerable.ts";
import type { Task } from "../task.ts";
import { classifyChanges, isAsSetUp, pathsOf } from "../uncommitted.ts";

/** `work` is the uncommitted files and edited included ones. `putBack` returns remarks. */
export type Shelter = { work: Set<string>; putBack(): string[] };

/** A data set is not worth copying for every set-up. */
const LARGEST_IGNORED_BYTES = 100_000_000;
const AS_IT_IS = { mode: constants.COPYFILE_FICLONE, verbatimSymlinks: true, preserveTimestamps: true };

export async function shelterWork(task: Task): Promise<Shelter> {
  const { path: root } = task;
  const changes = await readChanges(root, { ignored: true });
  const included = await includedFiles(task.repo, root, changes);
  const { "!!": ignored = [], other = [] } = Object.groupBy(changes, ({ state }) => (state === "!!" ? state : "other"));
  const { work: edits, notes } = classifyChanges(task, other);
  const isOwn = (path: string): boolean => !dependencyFolderOf(path) && !isAsSetUp(task, path);
  const work = new Set([...pathsOf([...edits, ...notes]), ...included.filter(isOwn)]);
  const files = new Set(work);
  const folders = pathsOf(ignored).flatMap((path) =>
    looksRegenerable(join(root, path)) ? [] : path.replace(/\/$/, ""),
  );
  walk(root, folders, (path, stats) => {
    if (stats.isFile() && stats.size <= LARGEST_IGNORED_BYTES && isOwn(path)) files.add(path);
  });

  const folder = join(task.gitDir, "coppice/before-set-up", new Date().toISOString().replace(/\D/g, ""));
  const before = new Map([...files].map((path) => [path, fingerprintOf(join(root, path))]));
  const isFile = (path: string): boolean => ![null, "absent"].includes(before.get(path) ?? null);
  for (const path of files) if (isFile(path)) cpSync(join(root, path), join(folder, path), AS_IT_IS);

  const putBack = (): string[] => {
    const changed = [...files].filter((path) => before.get(path) !== fingerprintOf(join(root, path)));
    const canReturn = (path: string): boolean =>
      before.get(path) !== null &&
      isWithin(realPath(dirname(join(root, path))), root) &&
      !lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory();
    const returned = changed.filter((path) => work.has(path) && canReturn(path));
    for (const path of returned) {
      rmSync(join(root, path), { force: true });
      if (isFile(path)) cpSync(join(folder, path), join(root, path), AS_IT_IS);
    }
    const replaced = new Set(changed.filter((path) => isFile(path) && !returned.includes(path)));
    if (replaced.size === 0) removeTree(folder);
    else for (const path of files) if (isFile(path) && !replaced.has(path)) rmSync(join(folder, path));
    removeEmptyFolder(dirname(folder));
    return [
      returned.length > 0 && `The set-up changed ${listSome(returned)}, which held your work. That is undone.`,
      replaced.size > 0 && `The set-up replaced ${listSome([...replaced])}. What was there is in ${withTilde(folder)}`,
    ].filter((remark) => remark !== false);
  };
  return { work, putBack };
}
