// What a task's files were when the person last read its changes. Uncommitted content stays out of the repository's objects.

import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { git, splitNul } from "../../git/git.ts";
import { coppiceDir } from "../../git/repo.ts";
import { openScratch, type Scratch } from "../../git/snapshot.ts";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { copyTree, removeTree } from "../../platform/folders.ts";
import { ownSpan } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import { listTasks, type Task } from "../../tasks/task.ts";

/** `paths` are those that the task had changed by then. */
export type Look = { tree: string; at: string; paths: string[] };

export function lastLook(task: Task): Look | null {
  return JSON.parse(readRaw(join(folderOf(task), "look.json")) ?? "null");
}

/** A scratch in which the state of the last look can be read too. */
export function scratchWithLook(task: Task): Scratch {
  const scratch = openScratch(task.repo);
  const stores = [scratch.env.GIT_ALTERNATE_OBJECT_DIRECTORIES, JSON.stringify(join(folderOf(task), "objects"))];
  return lastLook(task)
    ? { ...scratch, env: { ...scratch.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.join(":") } }
    : scratch;
}

/** Does nothing if the files are no longer those that were `shown`: nothing unseen may pass for seen. */
export async function noteLook(task: Task, shown: string): Promise<null> {
  using scratch = openScratch(task.repo);
  const [from, tree] = await ownSpan(await readState(task), scratch);
  if (tree !== shown || tree === lastLook(task)?.tree) return null;
  const paths = await changedPaths(task, [from, tree], scratch);
  const live = new Set(listTasks(task.repo).map(({ id }) => id));
  const all = coppiceDir(task.repo, "looks");
  for (const id of listFolder(all)) if (!live.has(id)) removeTree(join(all, id));
  const draft = `${folderOf(task)}.new`;
  mkdirSync(draft, { recursive: true });
  copyTree(join(scratch.folder, "objects"), join(draft, "objects"));
  writeAtomic(join(draft, "look.json"), JSON.stringify({ tree, at: new Date().toISOString(), paths } satisfies Look));
  removeTree(folderOf(task));
  renameSync(draft, folderOf(task));
  return null;
}

export async function changedPaths({ repo }: Task, span: string[], { env }: Scratch): Promise<string[]> {
  return splitNul(await git(repo.root, ["diff-tree", "-r", "--name-only", "-z", ...span, "--"], { env }));
}

function folderOf({ repo, id }: Task): string {
  return coppiceDir(repo, "looks", id);
}
