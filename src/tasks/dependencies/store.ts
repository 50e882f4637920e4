// One copy of what each key installs, in the repository's git folder. An entry counts once its note is written, and only
// while its files are untouched. Whoever reads or writes one holds its lock.

import { rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import { listFolder, readNote, writeAtomic } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { tryLock } from "../../platform/lock.ts";
import { isIntact, mirror, type Sealed, seal } from "./tree.ts";

/** `place` is where it was installed, and `naming` the files that say so. With no `files`, it cannot be copied. */
type Entry = { lock: string; place: string; naming: string[]; files: Sealed | null };

const KEPT_FOR_EACH_LOCK = 3;

export function storeFolder(repo: Repo): string {
  return coppiceDir(repo, "dependencies");
}

export function entryTree(repo: Repo, key: string): string {
  return join(storeFolder(repo), key, "tree");
}

/** An entry, which many may copy at once; or, where there is none, the sole right to add it. */
export async function holdEntry(
  repo: Repo,
  key: string,
  onWait: () => void,
): Promise<Disposable & { entry: Entry | null }> {
  for (let round = 0; ; round++) {
    for (const shared of [true, false]) {
      using stack = new DisposableStack();
      if (!stack.use(tryLock(lockPath(repo, key), { shared }))) break;
      const entry = useEntry(repo, key);
      if (shared && !entry) continue;
      const held = stack.move();
      return { entry, [Symbol.dispose]: () => held.dispose() };
    }
    // Whoever holds it is alive, and its install has a time limit.
    if (round === 10) onWait();
    await Bun.sleep(50 * (0.5 + Math.random()));
  }
}

/** Null for one that is absent or damaged. It counts as used now. */
function useEntry(repo: Repo, key: string): Entry | null {
  const entry = readNote<Entry>(notePath(repo, key));
  if (!entry || (entry.files && !isIntact(entryTree(repo, key), entry.files))) return null;
  utimesSync(notePath(repo, key), new Date(), new Date());
  return entry;
}

/** Copies `files` from `place`. The store only saves time, so where it cannot be written there is no entry. */
export function addEntry(
  repo: Repo,
  key: string,
  { files, ...entry }: Omit<Entry, "files"> & { files: Omit<Sealed, "bytes"> | null },
): void {
  const tree = entryTree(repo, key);
  try {
    removeEntry(repo, key);
    if (files) mirror(entry.place, tree, { ...files, hardLinks: false });
    const stored: Entry = { ...entry, files: files && seal(tree, files.paths, files.hardLinks) };
    writeAtomic(notePath(repo, key), JSON.stringify(stored), { durable: false });
  } catch {
    removeEntry(repo, key);
  }
  const usedAt = (other: string): number => statSync(notePath(repo, other), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const lockOf = (other: string): string | undefined => readNote<Entry>(notePath(repo, other))?.lock;
  const keys = listFolder(storeFolder(repo)).sort((a, b) => usedAt(b) - usedAt(a));
  const older = keys.filter((other) => lockOf(other) === entry.lock).slice(KEPT_FOR_EACH_LOCK);
  dropEntries(repo, [...older, ...keys.filter((other) => !lockOf(other))]);
}

/** Leaves those that are in use. */
export function dropEntries(repo: Repo, keys: string[] = listFolder(storeFolder(repo))): void {
  for (const key of keys) {
    using lock = tryLock(lockPath(repo, key));
    if (lock) removeEntry(repo, key);
  }
}

function removeEntry(repo: Repo, key: string): void {
  rmSync(notePath(repo, key), { force: true });
  removeTree(join(storeFolder(repo), key));
}

function notePath(repo: Repo, key: string): string {
  return join(storeFolder(repo), key, "entry.json");
}

function lockPath(repo: Repo, key: string): string {
  return coppiceDir(repo, "locks", `dependencies-${key}`);
}
