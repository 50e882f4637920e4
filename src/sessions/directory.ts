// A CLI that cannot move goes on reporting folders in the checkout where it started. These map them to its binding.

import { join, relative } from "node:path";
import { locate } from "../git/repo.ts";
import { enteredWorktree, findSession, type Session } from "../model/sessions.ts";
import { isWithin, realPath } from "../platform/paths.ts";
import { storeForHook } from "../platform/store/store.ts";
import { dialectOf } from "../runtimes/registry.ts";

/** Where a call that reports `cwd` really runs. */
export function activeDirectory(session: Session, cwd: string): string {
  const { runtime, repo, home } = session;
  const worktree = enteredWorktree(session);
  if (!dialectOf(runtime).rewriteCall || !worktree) return cwd;
  if (cwd === home) return worktree;
  const folder = realPath(cwd);
  if (!isWithin(folder, home) || isWithin(folder, worktree)) return cwd;
  const location = locate(folder);
  const inAnotherTask = location?.repo.root === repo && (location.worktree ?? home) !== home;
  return inAnotherTask ? cwd : join(worktree, relative(home, folder));
}

/** As `activeDirectory`, for another hook that has only the payload's session id. Never throws. */
export function boundDirectory(id: string, cwd: string): string {
  try {
    storeForHook();
    const session = findSession(id);
    return session ? activeDirectory(session, cwd) : cwd;
  } catch {
    return cwd;
  }
}
