import { copyFileSync, mkdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../platform/errors.ts";
import type { Environment } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { git } from "./git.ts";
import type { Repo } from "./repo.ts";

/** A temporary object store over the repo's. Git run with `env` sees both and writes only here. */
export type Scratch = Disposable & { folder: string; env: Environment };

/** For commits that stay in a scratch, so that they need no git identity. */
export const SCRATCH_IDENTITY = ["-c", "user.name=wt", "-c", "user.email=wt@localhost"];

export function openScratch(repo: Repo): Scratch {
  const { path: folder, [Symbol.dispose]: remove } = scratchFolder();
  mkdirSync(join(folder, "objects"));
  return {
    folder,
    // Quoted, since the variable is a list separated by colons.
    env: {
      GIT_OBJECT_DIRECTORY: join(folder, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repo.commonDir, "objects")),
    },
    [Symbol.dispose]: remove,
  };
}

/**
 * The tree of a worktree as it is now, untracked files included. Neither its index nor the repo is written.
 * With `only`, just those paths are read, which spares a scan of the folder.
 */
export async function snapshotTree(
  task: { path: string; gitDir: string },
  scratch: Scratch,
  only?: string[],
): Promise<string> {
  const index = join(scratch.folder, `index-${crypto.randomUUID()}`);
  copyIndex(task.gitDir, index);
  const env = { ...scratch.env, GIT_INDEX_FILE: index };
  const stage = (args: string[], input?: string): Promise<string> =>
    git(task.path, ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false", ...args], { env, input });
  const stageAll = (): Promise<unknown> => stage(["add", "--all", "--ignore-errors"]).catch(() => {});
  // Unlike add, update-index gives up at the first file that it cannot read.
  await (only
    ? stage(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], `${only.join("\0")}\0`).catch(stageAll)
    : stageAll());
  return git(task.path, ["write-tree"], { env });
}

/** Makes no file where there is no index, which git reads as an empty one. */
export function copyIndex(gitDir: string, copy: string): void {
  const original = join(gitDir, "index");
  try {
    const { atime, mtime } = statSync(original);
    copyFileSync(original, copy);
    // Git rereads the files that are as new as the index; a fresh time would hide an edit made in that second.
    utimesSync(copy, atime, mtime);
  } catch (error) {
    // A removal may take it at any moment.
    if (systemCode(error) !== "ENOENT") throw error;
  }
}
