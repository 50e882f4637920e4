import { existsSync, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { readRaw } from "../platform/files.ts";
import { isWithin } from "../platform/paths.ts";
import type { Checkout } from "./checkout-safety.ts";
import { GITLINK, readEdits, type Span } from "./effect.ts";
import { git, tryGit } from "./git.ts";
import { pointAt } from "./links.ts";
import { locate } from "./repo.ts";

/**
 * The paths at which a change names a commit that only `checkout` has: it is on no remote, nor in the same place
 * under `other`. A change names such a commit but does not hold it. It is read in `cwd`.
 */
export async function unsharedSubmodules(
  cwd: string,
  checkout: Checkout,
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

/**
 * A submodule's checkout and its repository, which is inside the worktree's git folder, point at each other. This makes
 * both follow a worktree that has moved. Its git folder is at `gitDir` meanwhile. It may be repeated.
 */
export async function repointSubmodules(gitDir: string, from: Checkout, to: Checkout): Promise<void> {
  for (const module of submoduleFolders(gitDir, "modules")) {
    for (const file of ["config", "config.worktree"]) {
      const config = ["config", "--file", join(gitDir, module, file), "core.worktree"];
      const value = (await tryGit("/", config)).stdout.replace(/\n$/, "");
      const old = resolve(from.gitDir, module, value);
      if (!value || !isWithin(old, from.path)) continue;
      const [checkout, repository] = [join(to.path, relative(from.path, old)), join(to.gitDir, module)];
      if (readRaw(join(checkout, ".git")) !== null) pointAt(checkout, relative(checkout, repository));
      await git("/", [...config, relative(repository, checkout)]);
    }
  }
}

export function emptyTree(cwd: string): Promise<string> {
  return git(cwd, ["hash-object", "-t", "tree", "/dev/null"]);
}

function repositoryAt(folder: string): string | undefined {
  const location = existsSync(join(folder, ".git")) ? locate(folder) : null;
  return location?.worktree === folder ? location.gitDir : undefined;
}

/** A submodule's name may hold slashes, and it may have submodules of its own. */
function submoduleFolders(gitDir: string, folder: string): string[] {
  if (!existsSync(join(gitDir, folder))) return [];
  return readdirSync(join(gitDir, folder), { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return [];
    const path = join(folder, entry.name);
    const isRepository = existsSync(join(gitDir, path, "HEAD"));
    return isRepository ? [path, ...submoduleFolders(gitDir, join(path, "modules"))] : submoduleFolders(gitDir, path);
  });
}
