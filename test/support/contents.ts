import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "./lab.ts";

/** Every path under a folder with its mode and bytes, for comparing before and after. */
export function filesOf(folder: string, prefix = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const name of readdirSync(join(folder, prefix))) {
    const [relative, path] = [join(prefix, name), join(folder, prefix, name)];
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) found[relative] = `link ${readlinkSync(path)}`;
    else if (stats.isDirectory()) Object.assign(found, { [relative]: "folder" }, filesOf(folder, relative));
    else found[relative] = `${stats.mode.toString(8)} ${stats.isFile() ? readFileSync(path, "latin1") : ""}`;
  }
  return found;
}

/** All that a worktree holds: files, index, HEAD, and git's view of them. */
export async function contentsOf(worktree: Place) {
  return {
    files: filesOf(worktree.path),
    index: await worktree.git("ls-files", "--stage", "-v"),
    status: await worktree.git("status", "--porcelain=v2", "--branch", "--ignored"),
    staged: await worktree.git("diff", "--cached", "--binary"),
  };
}

/** A repo's branches and worktrees, to show that a failed command left nothing. */
export async function layoutOf(repo: Place) {
  return [await repo.git("for-each-ref"), await repo.git("worktree", "list", "--porcelain")];
}
