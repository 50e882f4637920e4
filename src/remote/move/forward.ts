// A branch that is here already is moved forward for a task's copy. Its old tip is noted first, and the note stays until
// the task is this machine's, so that a later try can put back what a cut one has moved.

import { rmSync } from "node:fs";
import { resolveCommit } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { checkoutOf, coppiceDir, type Repo } from "../../git/repo.ts";
import { storedTask } from "../../model/tasks.ts";
import { readNote, writeAtomic } from "../../platform/files.ts";

type Forward = { branch: string; from: string; to: string };

/** For the task with that id. Throws unless the branch is at `from`. */
export async function forwardBranch(repo: Repo, id: string, forward: Forward): Promise<void> {
  writeAtomic(notePath(repo, id), JSON.stringify(forward));
  await moveBranch(repo, forward);
}

/** Does nothing while the copy has the branch. A branch that someone has moved since stays where it is. */
export async function rewindBranch(repo: Repo, id: string): Promise<void> {
  const note = readNote<Forward>(notePath(repo, id));
  if (!note || checkoutOf(repo, note.branch)) return;
  const { branch, from, to } = note;
  // A copy that has been restored is a task like any other, and the commits are its own.
  const wasRestored = storedTask(id)?.move === null;
  if (!wasRestored && (await resolveCommit(repo.root, `refs/heads/${branch}`)) === to)
    await moveBranch(repo, { branch, from: to, to: from });
  forgetOldTip(repo, id);
}

export function forgetOldTip(repo: Repo, id: string): void {
  rmSync(notePath(repo, id), { force: true });
}

async function moveBranch(repo: Repo, { branch, from, to }: Forward): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await lockingGit(repo, ["update-ref", "-m", "wt move", ref, to, from], { refs: [ref] });
}

function notePath(repo: Repo, id: string): string {
  return coppiceDir(repo, "forwarded", id);
}
