// Whatever a team would otherwise delete goes to `archive/<time>-<member>/` in the mail root.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryRename } from "../platform/folders.ts";
import type { Task } from "../tasks/task.ts";
import { fileStamp } from "./mail/letter.ts";

/** Moves files out of a member's worktree, into a new folder of the archive unless one is given. */
export function archiveFiles(root: string, task: Task, paths: string[], folder = newArchive(root, task.name)): void {
  for (const path of paths) {
    const [from, to] = [join(task.path, path), join(folder, path)];
    mkdirSync(dirname(to), { recursive: true });
    if (tryRename(from, to)) continue;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    rmSync(from, { recursive: true });
  }
}

export function archiveMailbox(root: string, name: string, folder: string): void {
  if (!existsSync(join(root, name))) return;
  mkdirSync(folder, { recursive: true });
  renameSync(join(root, name), join(folder, "mail"));
}

/** A path that is not in use. The folder is made with its first file. */
export function newArchive(root: string, name: string): string {
  const stem = join(root, "archive", `${fileStamp(new Date())}-${name}`);
  let folder = stem;
  for (let count = 2; existsSync(folder); count++) folder = `${stem}-${count}`;
  return folder;
}
