// Keeps a site between landings. A parked one holds its installed dependencies and the tracked files that no check
// touched, and nothing else. Git is not asked what a check left: it overlooks modes, pipes and nested `.git` folders,
// and a check can tell it to overlook more.

import { chmodSync, cpSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "../../git/checkout-safety.ts";
import { git, splitNul } from "../../git/git.ts";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import { listFolder, readNote, readRaw } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { foldersOf } from "../../platform/paths.ts";
import type { Environment } from "../../platform/process.ts";
import type { GitConfig } from "../../tasks/create/checkout.ts";
import { installedPaths } from "../../tasks/dependencies/align.ts";
import { attributeFiles, hasImpureFilter } from "../../tasks/spares/fitness.ts";
import { claimFolder, folderOf, PLACE, removeFolder } from "./site-folder.ts";

/** What decided the bytes of a site's files, beside the commit. Where either differs, they are checked out afresh. */
export type Origin = { recipe: string; attributes: string };
/** A site as wt's own git left it: its tracked files, and when. */
export type Seal = { tracked: Tracked; attributes: string; at: number };
type Tracked = { files: Set<string>; folders: Set<string> };
type Place = Checkout & { env: Environment };

const ORIGIN = "origin";
const SEALED_INDEX = "sealed-index";
/** Where the dependencies' stamps are. */
const OWN_NOTES = "coppice";

/** Null where a filter may decrypt files, which should not lie about, or may give another result each time. */
export function recipeOf(repo: Repo, config: GitConfig): string | null {
  if (hasImpureFilter(config)) return null;
  const recipe = [
    process.umask(),
    process.env.GIT_LFS_SKIP_SMUDGE,
    [...config].filter(([key]) => /^(core|filter|lfs|attr)\./.test(key)),
    attributeFiles(repo, config).map(readRaw),
  ];
  // The settings may hold a password.
  return Bun.SHA256.hash(JSON.stringify(recipe), "hex");
}

/** The checkout's `.gitattributes` files, with their ids. */
export function attributesIn(path: string, env: Environment): Promise<string> {
  return git(path, ["--no-literal-pathspecs", "ls-files", "--stage", "--", "*.gitattributes"], { env });
}

/** Moves the parked site's git folder to `gitDir`. Null where there is none; one of another recipe is deleted. */
export function takeParked(repo: Repo, gitDir: string, recipe: string | null): (Origin & { path: string }) | null {
  mkdirSync(dirname(gitDir), { recursive: true });
  try {
    renameSync(parkedPath(repo), gitDir);
    const [origin, path] = [readNote<Origin>(join(gitDir, ORIGIN)), folderOf(repo, gitDir)];
    if (path && origin?.recipe === recipe) return { ...origin, path };
    removeFolder(repo, gitDir);
  } catch {
    // There is none, or it is in a temporary folder that this sandbox may not write.
  }
  removeTree(gitDir);
  return null;
}

/** Where the parked site's files are. */
export function parkedPlace(repo: Repo): string | null {
  return folderOf(repo, parkedPath(repo));
}

/** Also takes from a reused site what has come since it was parked, and dependencies that this commit does not have. */
export async function sealSite(repo: Repo, place: Place): Promise<Seal> {
  const { path, gitDir, env } = place;
  const [listed, attributes] = await Promise.all([git(path, ["ls-files", "-z"], { env }), attributesIn(path, env)]);
  const files = splitNul(listed);
  const tracked = { files: new Set(files), folders: foldersOf(files) };
  if (existsSync(join(gitDir, ORIGIN))) sweep(path, tracked, [".git", ...(await installedPaths(repo, place))], null);
  // Git goes by the index's own time to know which files it must read again.
  cpSync(join(gitDir, "index"), join(gitDir, SEALED_INDEX), { preserveTimestamps: true });
  return { tracked, attributes, at: claimFolder(repo, path) };
}

/** Whether it was parked. If not, or if this throws, the caller clears it. No check may still be running. */
export async function park(repo: Repo, place: Place, origin: Origin, sealed: Seal | null): Promise<boolean> {
  const { path, gitDir } = place;
  if (existsSync(parkedPath(repo)) || folderOf(repo, gitDir) !== path) return false;
  const { tracked, attributes, at } = sealed ?? (await sealSite(repo, place));
  if (attributes !== origin.attributes) return false;
  sweep(path, tracked, await installedPaths(repo, place), sealed && at);
  claimFolder(repo, path);
  for (const name of listFolder(gitDir))
    if (![PLACE, SEALED_INDEX, OWN_NOTES].includes(name)) removeTree(join(gitDir, name));
  renameSync(join(gitDir, SEALED_INDEX), join(gitDir, "index"));
  writeFileSync(join(gitDir, ORIGIN), JSON.stringify(origin));
  renameSync(gitDir, parkedPath(repo));
  return true;
}

/**
 * Deletes all but the tracked files and what is at or below `spared`, and the tracked files that have changed since a time. No
 * program can set a change time back. No link is followed.
 */
function sweep(root: string, tracked: Tracked, spared: string[], since: number | null): void {
  const [files, folders] = [tracked.files, tracked.folders.union(foldersOf(spared))];
  const [whole, mode] = [new Set(spared), 0o777 & ~process.umask()];
  const visit = (prefix: string): void => {
    const folder = `${root}/${prefix}`;
    if ((lstatSync(folder).mode & 0o777) !== mode) chmodSync(folder, mode);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const [path, full] = [prefix + entry.name, folder + entry.name];
      if (whole.has(path)) continue;
      // A submodule is a tracked, empty folder.
      if (entry.isDirectory() && (folders.has(path) || files.has(path))) visit(`${path}/`);
      else if (files.has(path) && (since === null || lstatSync(full).ctimeMs < since)) continue;
      else if (path.includes("\uFFFD")) throw new Error(`The name of ${full} is not UTF-8, so it cannot be deleted.`);
      else removeTree(full);
    }
  };
  visit("");
}

function parkedPath(repo: Repo): string {
  return coppiceDir(repo, "parked-site");
}
