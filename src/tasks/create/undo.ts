import { existsSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { type Checkout, holdsForeignFiles, undoWrites } from "../../git/checkout-safety.ts";
import { readEdits } from "../../git/effect.ts";
import { git, resolveCommit } from "../../git/git.ts";
import { PATIENT, settleOrphanedGits, tryLockingGit } from "../../git/locking.ts";
import { coppiceDir, linkedWorktrees, type Repo } from "../../git/repo.ts";
import { discardPlan, editTask, recordAt, retireTask, storedTask } from "../../model/tasks.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { removeEmptyFolder, removeTree } from "../../platform/folders.ts";
import { transaction } from "../../platform/store/store.ts";
import { lockWorktrees, type PendingCreate } from "../journal.ts";
import { isAsSetUp } from "../uncommitted.ts";

/**
 * Takes away what one create made, and nothing else. After a crash a finished checkout stays, since someone may
 * have worked in it meanwhile, and an unfinished one in which someone has is finished. One of a group that was
 * never formed, or of a dry run, goes too, if it is untouched. True when it undid the create.
 */
export async function undoCreate(
  repo: Repo,
  { path, newBranch, commit, task, planned, returning, grouped, rehearsal }: PendingCreate,
  when: "always" | "unless-checked-out",
): Promise<boolean> {
  await settleOrphanedGits(repo);
  using _lock = await lockWorktrees(repo);
  const gitDir = linkedWorktrees(repo).find((worktree) => worktree.path === path)?.gitDir;
  if (when === "unless-checked-out" && gitDir) {
    if (existsSync(join(gitDir, "index"))) {
      if (!(grouped || rehearsal) || !(await isUntouchedStray(task, path, commit))) return false;
    } else if (listFolder(path).some((name) => name !== ".git") && (await holdsForeignFiles(path, commit))) {
      await finishCheckout(repo, { path, gitDir }, commit);
      return false;
    }
  }
  // This may be killed too. A checkout with no index counts as unfinished, and only a whole git folder is found again.
  const aside = coppiceDir(repo, "undone");
  if (gitDir) {
    for (const part of [join(gitDir, "index"), path, aside]) removeTree(part);
    renameSync(gitDir, aside);
  } else removeEmptyFolder(path);
  for (const folder of [aside, ...unlinkedGitFolders(repo, path)]) removeTree(folder);
  removeEmptyFolder(dirname(path));
  const ref = `refs/heads/${newBranch}`;
  if (newBranch) await tryLockingGit(repo, [...PATIENT, "update-ref", "-d", ref, commit], { refs: [ref] });
  const id = task ?? recordAt(path)?.id;
  transaction(() => {
    if (!id || !storedTask(id)) return;
    if (rehearsal) return retireTask(id, "its dry run was interrupted");
    if (returning) return retireTask(id, "it did not arrive", { stamped: true });
    editTask(id, { phase: "planned", path: null, port: null, stamped: false, branch: null, createdAt: null });
    if (!planned) discardPlan(id);
  });
  return true;
}

/** What a git that died before it wrote where its folder points has left. It adds a number to a name that is taken. */
function unlinkedGitFolders({ commonDir }: Repo, path: string): string[] {
  const [parent, name] = [join(commonDir, "worktrees"), basename(path)];
  const isBare = (folder: string): boolean =>
    listFolder(folder).every((file) => file === "locked" || (file === "gitdir" && !readRaw(join(folder, file))));
  return listFolder(parent)
    .filter((entry) => entry.startsWith(name) && /^\d*$/.test(entry.slice(name.length)))
    .map((entry) => join(parent, entry))
    .filter(isBare);
}

async function isUntouchedStray(id: string | undefined, path: string, commit: string): Promise<boolean> {
  const record = storedTask(id ?? null);
  if (!record || record.group !== null || !existsSync(path)) return false;
  const [head, changes] = await Promise.all([resolveCommit(path, "HEAD"), readChanges(path, { ignored: true })]);
  return head === commit && changes.every((change) => isAsSetUp({ ...record, path }, change.path));
}

async function finishCheckout(repo: Repo, checkout: Checkout, commit: string): Promise<void> {
  const nothing = await git(repo.root, ["hash-object", "-t", "tree", "/dev/null"]);
  await undoWrites(repo, checkout, commit, [...(await readEdits(repo.root, { from: nothing, to: commit }))]);
}
