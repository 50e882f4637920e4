import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryGit } from "../../git/git.ts";
import { linkedWorktrees, type Repo } from "../../git/repo.ts";
import { discardPlan, editTask, recordAt, storedTask } from "../../model/tasks.ts";
import { listFolder } from "../../platform/files.ts";
import { removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { transaction } from "../../platform/store/store.ts";
import { lockWorktrees, type PendingCreate } from "../journal.ts";

/**
 * Takes away what one create made, and nothing else. After a crash a finished checkout stays, since someone may
 * have worked in it meanwhile. True when it undid the create.
 */
export async function undoCreate(
  repo: Repo,
  { path, newBranch, commit, task, planned }: PendingCreate,
  when: "always" | "unless-checked-out",
): Promise<boolean> {
  using _lock = await lockWorktrees(repo);
  const gitDir = linkedWorktrees(repo).find((worktree) => worktree.path === path)?.gitDir;
  if (when === "unless-checked-out" && gitDir && existsSync(join(gitDir, "index"))) return false;
  if (gitDir) removeTree(path);
  else removeEmptyFolder(path);
  // Git may have died before it wrote where its folder points.
  const orphan = join(repo.commonDir, "worktrees", basename(path));
  if (gitDir || listFolder(orphan).every((name) => name === "locked")) removeTree(gitDir ?? orphan);
  removeEmptyFolder(dirname(path));
  if (newBranch) {
    // A file may stand where its folder would be: another branch, or reftable's placeholder.
    const lock = join(repo.commonDir, "refs/heads", `${newBranch}.lock`);
    if (existsSync(lock)) rmSync(lock, { force: true });
    await tryGit(repo.root, ["update-ref", "-d", `refs/heads/${newBranch}`, commit]);
  }
  const id = task ?? recordAt(path)?.id;
  transaction(() => {
    if (!id || !storedTask(id)) return;
    editTask(id, { phase: "planned", path: null, port: null, stamped: false, branch: null, createdAt: null });
    if (!planned) discardPlan(id);
  });
  return true;
}
