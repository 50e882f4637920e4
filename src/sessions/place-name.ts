import { basename } from "node:path";
import { locate } from "../git/repo.ts";
import { taskAround } from "../tasks/task.ts";
import { boundDirectory } from "./directory.ts";

/** "shop/fix-login" for a session in a task, "shop" at the root, and null outside git. */
export function placeName(session: string, cwd: string): string | null {
  const directory = boundDirectory(session, cwd);
  const location = locate(directory);
  if (!location) return null;
  const { repo, worktree } = location;
  const task = worktree && worktree !== repo.root ? taskAround(worktree) : undefined;
  return task ? `${basename(repo.root)}/${task.name}` : basename(repo.root);
}
