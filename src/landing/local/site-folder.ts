// A site's files are in `<temporary folder>/coppice-site-<id>/<repo>`. Its git folder names that place, and a file
// beside the place names the repository, so that a copy of the repository never takes the original's.
import { existsSync, lstatSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { realPath } from "../../platform/paths.ts";

export const PLACE = "place";
/** No slug has a dot. */
const OWNER = "owner.txt";
const PREFIX = "coppice-site-";
const ORPHAN_AGE_MS = 86_400_000;

/** Makes the git folder, and an empty place for the files, which it returns. */
export function makeFolder(repo: Repo, gitDir: string): string {
  removeOrphans();
  const path = join(temporaryFolder(), PREFIX + crypto.randomUUID().slice(0, 8), repo.slug);
  mkdirSync(gitDir, { recursive: true });
  writeFileSync(join(gitDir, PLACE), path);
  mkdirSync(dirname(path), { mode: 0o700 });
  mkdirSync(path);
  claimFolder(repo, path);
  return path;
}

/** Leaves nothing beside the place but the note of its owner. Returns the present time by that file system's clock. */
export function claimFolder(repo: Repo, path: string): number {
  const folder = dirname(path);
  for (const name of listFolder(folder)) if (name !== basename(path)) removeTree(join(folder, name));
  writeFileSync(join(folder, OWNER), repo.commonDir);
  return statSync(join(folder, OWNER)).ctimeMs;
}

/** Null unless it is still as it was made: the system may have cleared it, and anyone may then have taken its name. */
export function folderOf(repo: Repo, gitDir: string): string | null {
  const path = readRaw(join(gitDir, PLACE)) ?? "";
  const isSound =
    dirname(dirname(path)) === temporaryFolder() &&
    isPrivate(dirname(path)) &&
    readRaw(join(dirname(path), OWNER)) === repo.commonDir &&
    lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isSound ? path : null;
}

export function removeFolder(repo: Repo, gitDir: string): void {
  const folder = dirname(readRaw(join(gitDir, PLACE)) ?? "");
  if (!basename(folder).startsWith(PREFIX) || !isOwn(folder)) return;
  if ((readRaw(join(folder, OWNER)) || repo.commonDir) === repo.commonDir) removeTree(folder);
}

/** Those of repositories that have been moved or deleted. */
function removeOrphans(): void {
  const top = temporaryFolder();
  try {
    for (const folder of listFolder(top).flatMap((name) => (name.startsWith(PREFIX) ? join(top, name) : []))) {
      const owner = isPrivate(folder) && readRaw(join(folder, OWNER));
      if (owner && !existsSync(owner) && statSync(folder).mtimeMs < Date.now() - ORPHAN_AGE_MS) removeTree(folder);
    }
  } catch {
    // This only frees space, and is no reason to hold a landing up.
  }
}

function isOwn(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.();
}

function isPrivate(folder: string): boolean {
  return isOwn(folder) && (lstatSync(folder).mode & 0o777) === 0o700;
}

function temporaryFolder(): string {
  const folder = realPath(tmpdir());
  return folder.includes("/.") ? realPath("/tmp") : folder;
}
