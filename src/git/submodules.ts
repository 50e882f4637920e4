// A commit names a submodule's or a nested repository's commit, but does not hold it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { GITLINK, readEdits, type Span } from "./effect.ts";
import { git, tryGit } from "./git.ts";
import { locate } from "./repo.ts";

/**
 * The paths at which a change names a commit that only `checkout` has: it is on no remote, nor in the same place
 * under `other`. The change is read in `cwd`.
 */
export async function unsharedSubmodules(
  cwd: string,
  checkout: { path: string; gitDir: string },
  span: Span,
  other: string | null,
): Promise<string[]> {
  const run = (gitDir: string, args: string[]) => tryGit("/", ["--git-dir", gitDir, "--work-tree", "/", ...args]);
  const edits = await readEdits(cwd, span);
  const found: string[] = [];
  for (const { path, before, after } of edits.filter((edit) => edit.after.mode === GITLINK)) {
    const folder = join(checkout.path, path);
    // After `git submodule deinit`, its repository is still in the git folder.
    const gitDir = repositoryAt(folder) ?? join(checkout.gitDir, "modules", path);
    const unpushed = await run(gitDir, ["rev-list", "--max-count=1", after.id, "--not", "--remotes", "--"]);
    if (unpushed.code !== 0) continue;
    const twin = other && repositoryAt(join(other, path));
    const isInTwin = twin && (await run(twin, ["cat-file", "-e", after.id])).code === 0;
    if (unpushed.stdout !== "" && !isInTwin) found.push(path);
    else if (repositoryAt(folder)) {
      const isKnown = before.mode === GITLINK && (await run(gitDir, ["cat-file", "-e", before.id])).code === 0;
      const inner = { from: isKnown ? before.id : await emptyTree(folder), to: after.id };
      const nested = await unsharedSubmodules(folder, { path: folder, gitDir }, inner, other && join(other, path));
      found.push(...nested.map((each) => `${path}/${each}`));
    }
  }
  return found;
}

export function emptyTree(cwd: string): Promise<string> {
  return git(cwd, ["hash-object", "-t", "tree", "/dev/null"]);
}

function repositoryAt(folder: string): string | undefined {
  const location = existsSync(join(folder, ".git")) ? locate(folder) : null;
  return location?.worktree === folder ? location.gitDir : undefined;
}
