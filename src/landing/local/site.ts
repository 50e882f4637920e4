// Where a merged result is built and checked. It shares the repo's objects and settings as a linked worktree does,
// but its git folder lies outside `worktrees/`: no command lists it, and a crash leaves nothing in the repo.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, readGitConfig } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { removeTree } from "../../platform/folders.ts";
import { realPath, stateDir } from "../../platform/paths.ts";
import { checkOut } from "../../tasks/create/checkout.ts";

export type Site = Disposable & { path: string };

/** A fresh checkout of `commit`. Hold the base's lock. */
export async function openSite(repo: Repo, base: string, commit: string): Promise<Site> {
  const parent = sitesFolder(repo, base);
  mkdirSync(parent, { recursive: true });
  // A name of its own, in case a check that outlived its landing is still writing to the last one.
  const folder = mkdtempSync(`${parent}/`);
  const [path, gitDir] = [join(folder, repo.slug), join(folder, "git.dir")];
  mkdirSync(path);
  // A repo in the reftable format keeps each worktree's HEAD in there.
  mkdirSync(join(gitDir, "reftable"), { recursive: true });
  writeFileSync(join(gitDir, "commondir"), `${repo.commonDir}\n`);
  writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);
  writeFileSync(join(path, ".git"), `gitdir: ${gitDir}\n`);
  await git(path, [...QUIETLY, "update-ref", "--no-deref", "HEAD", commit]);
  await checkOut(path, await readGitConfig(path));
  return { path, [Symbol.dispose]: () => removeTree(parent) };
}

/** Removes what a killed landing left. Hold the base's lock. */
export function clearSites(repo: Repo, base: string): void {
  removeTree(sitesFolder(repo, base));
}

function sitesFolder(repo: Repo, base: string): string {
  return realPath(join(stateDir(), "landing", fingerprint(`${repo.root}\0${base}`).slice(0, 12)));
}

/** Git in a site runs no hook, replays no recorded resolution and moves no branch. */
export const QUIETLY = [
  "core.hooksPath=/dev/null",
  "rerere.enabled=false",
  "rebase.updateRefs=false",
  "submodule.recurse=false",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);
