// To delete any ref, as a commit, a rebase and a stash all do, git makes `packed-refs.lock` beside `packed-refs`. That is
// in the folder of its config and hooks, which a sandbox must not write. Git follows a link before it locks, so while a
// sandbox needs it the file lives in a folder of its own. It is put back afterwards, since newer `git fsck` reports the link.

import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { systemCode } from "../platform/errors.ts";
import { listFolder } from "../platform/files.ts";
import { acquireLock } from "../platform/lock.ts";
import { isOrphaned, ownedName } from "../platform/process-identity.ts";
import { coppiceDir, type Repo } from "./repo.ts";

/** Not in Coppice's own folder, which a person may delete. */
const FOLDER = "packed-refs.d";
const LINK = `${FOLDER}/packed-refs`;
const PATIENCE_MS = 2000;

/** `folder` is all that git then needs to write for it; null if the file could not be moved. */
export async function lendPackedRefs(repo: Repo): Promise<AsyncDisposable & { folder: string | null }> {
  const note = coppiceDir(repo, "borrowers", ownedName());
  using _lock = await acquireLock(coppiceDir(repo, "locks", "packed-refs"));
  mkdirSync(coppiceDir(repo, "borrowers"), { recursive: true });
  writeFileSync(note, "");
  if (!isMoved(repo)) await moveOut(repo);
  return {
    folder: isMoved(repo) ? join(repo.commonDir, FOLDER) : null,
    async [Symbol.asyncDispose]() {
      rmSync(note, { force: true });
      await reclaimPackedRefs(repo);
    },
  };
}

/** Puts the file back, unless a process that is alive has borrowed it. */
export async function reclaimPackedRefs(repo: Repo): Promise<void> {
  const [folder, moved] = [join(repo.commonDir, FOLDER), join(repo.commonDir, LINK)];
  const gone = `${folder}.old`;
  if (!existsSync(folder)) return;
  using _lock = await acquireLock(coppiceDir(repo, "locks", "packed-refs"));
  for (const name of listFolder(coppiceDir(repo, "borrowers"))) {
    if (!isOrphaned(name)) return;
    rmSync(coppiceDir(repo, "borrowers", name), { force: true });
  }
  if (!existsSync(folder)) return;
  if (isMoved(repo)) {
    using gitLock = await lockAsGit(moved);
    if (!gitLock) return;
    const file = join(repo.commonDir, "packed-refs");
    if (lstatSync(moved, { throwIfNoEntry: false })?.isFile()) renameSync(moved, file);
    else rmSync(file);
    // The folder goes with the lock in it, so a git that waits for that fails, and cannot write where nobody reads.
    rmSync(gone, { recursive: true, force: true });
    renameSync(folder, gone);
  }
  for (const left of [folder, gone]) rmSync(left, { recursive: true, force: true });
}

/** At every step `packed-refs` leads to the whole file. A link that a person has made stays as it is. */
async function moveOut({ commonDir }: Repo): Promise<void> {
  const [file, folder] = [join(commonDir, "packed-refs"), join(commonDir, FOLDER)];
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  using gitLock = await lockAsGit(file);
  if (!gitLock) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  if (existsSync(file)) linkSync(file, join(commonDir, LINK));
  symlinkSync(LINK, join(folder, "link"));
  renameSync(join(folder, "link"), file);
}

function isMoved({ commonDir }: Repo): boolean {
  const file = join(commonDir, "packed-refs");
  return !!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(file) === LINK;
}

/** Null when a git goes on holding it. */
async function lockAsGit(file: string): Promise<Disposable | null> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await Bun.sleep(20)) {
    try {
      writeFileSync(`${file}.lock`, "", { flag: "wx" });
      return { [Symbol.dispose]: () => rmSync(`${file}.lock`, { force: true }) };
    } catch (error) {
      if (systemCode(error) !== "EEXIST") throw error;
    }
  }
  return null;
}
