// Puts a worktree back as a checkpoint has it. All that can fail is done first, in a scratch folder; then files are
// moved into place one by one. Only a file that the checkpoint `from` holds is ever deleted or replaced, so going
// back to `from` loses nothing, and running it again from a new checkpoint finishes one that was cut short.

import {
  type BigIntStats,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { GITLINK } from "../../git/effect.ts";
import { git, splitNul } from "../../git/git.ts";
import { copyIndex } from "../../git/snapshot.ts";
import { failed, refused, systemCode } from "../../platform/errors.ts";
import { removeTree } from "../../platform/folders.ts";
import { isGitFile, OPERATION_FOLDERS } from "./capture.ts";
import { among, inspector, onDisk, parentsOf, readable, statsAt } from "./paths.ts";
import { type Move, moveHead, planMove } from "./position.ts";
import { gitOnIndex, shadowIndex } from "./scan.ts";
import { type Checkpoint, checkpointsPath, readSaved, type SavedFile, type Site } from "./store.ts";
import { type Draft, feed, fillIndex, markIntended, setFlags, writeSaved } from "./unfold.ts";

/** `left_alone` may still differ from the checkpoint: too large, ignored, or changed just now. */
export type Restored = { restored: string[]; deleted: string[]; left_alone: string[]; remarks: string[] };

/** Ready to be carried out. Nothing has changed yet. */
export type Restoration = Disposable & { move: Move; apply(): Promise<Restored> };

/** A file as it was saved, or else as git checks it out. */
type Version = SavedFile | { mode: string; blob: string };
type Layout = { files: Map<string, Version>; indexed: Set<string>; submodules: string[] };
type Plan = { writes: Map<string, Version>; deletions: string[]; spared: string[]; known: Layout["files"] };

const ENTRY = /^(?<tag>.) (?<mode>\d+) (?<blob>\w+) (?<stage>\d)\t(?<path>.*)$/s;

/** `from` is the checkpoint that was taken last, at `takenAt`, under the lock that the caller still holds. */
export async function prepareRestore(
  site: Site,
  names: { from: string; to: string },
  takenAt: number,
): Promise<Restoration> {
  const [from, to] = [readSaved<Checkpoint>(site, names.from), readSaved<Checkpoint>(site, names.to)];
  requireFreeIndex(site);
  const move = await planMove(site, from, to);
  const scratch = checkpointsPath(site, "cache/restore");
  const [staging, draft] = [join(scratch, "files"), { site, index: join(scratch, "index") }];
  const clear = (): void => removeTree(scratch);
  clear();
  try {
    mkdirSync(staging, { recursive: true });
    copyIndex(site.gitDir, draft.index);
    await fillIndex(draft, to);
    await dropLostEntries(draft, to);
    await setFlags(draft, to);
    const [now, wanted] = await Promise.all([layoutOf(site, shadowIndex(site), from), layoutOf(site, draft.index, to)]);
    const plan = planFiles(now, wanted, {
      leftOut: [...from.leftOut, ...to.leftOut],
      unknown: [...readSaved<string[]>(site, to.ignored), ...wanted.submodules.map((path) => `${path}/`)],
    });
    const fromGit = [...plan.writes].flatMap(([path, version]) => ("blob" in version ? path : []));
    await feed(draft, ["checkout-index", `--prefix=${staging}/`, "-z", "--stdin"], fromGit);
    for (const [path, version] of plan.writes) if ("content" in version) writeSaved(site, staging, path, version);
    const gitFiles = to.gitFiles.filter(([name]) => isGitFile(name));
    for (const [name, file] of gitFiles) writeSaved(site, join(scratch, "git"), name, file);
    const isNew = ([path]: [string, string]): boolean => !wanted.indexed.has(path);
    await markIntended(draft, to.intended.filter(isNew), scratch);

    const apply = async (): Promise<Restored> => {
      requireFreeIndex(site);
      const remarks = await moveHead(site, move);
      const files = placeFiles(site.path, staging, plan, takenAt);
      for (const path of wanted.submodules) if (!now.indexed.has(path)) makeRoom(site.path, `${path}/`);
      await gitOnIndex(site, draft.index, ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
      copyFileSync(draft.index, join(site.gitDir, "index.lock"), constants.COPYFILE_EXCL);
      renameSync(join(site.gitDir, "index.lock"), join(site.gitDir, "index"));
      for (const name of [...OPERATION_FOLDERS, ...from.gitFiles.map(([name]) => name)])
        removeTree(join(site.gitDir, name));
      for (const [name] of gitFiles) if (makeRoom(site.gitDir, name)) moveFile(join(scratch, "git"), site.gitDir, name);
      return { ...files, remarks };
    };
    return { move, apply, [Symbol.dispose]: clear };
  } catch (error) {
    clear();
    throw error;
  }
}

function requireFreeIndex({ gitDir, path }: Site): void {
  const lock = join(gitDir, "index.lock");
  if (existsSync(lock))
    throw refused("in-use", `A git command is at work in ${path}.`, `Let it finish. If none is, delete ${lock}`);
}

/** A staged file that was too large to save is in the repository only until `git gc` takes it. */
async function dropLostEntries(draft: Draft, { staged, leftOut }: Checkpoint): Promise<void> {
  const isLeftOut = among(leftOut);
  for (const [path, entries] of staged.filter(([path]) => isLeftOut(path))) {
    const input = entries.map(([mode, id]) => (mode === GITLINK ? "" : `${id}\n`)).join("");
    if (/ missing$/m.test(await git(draft.site.path, ["cat-file", "--batch-check"], { input })))
      await feed(draft, ["update-index", "--force-remove", "-z", "--stdin"], [path]);
  }
}

async function layoutOf(site: Site, index: string, checkpoint: Checkpoint): Promise<Layout> {
  const layout: Layout = { files: new Map(), indexed: new Set(), submodules: [] };
  for (const line of splitNul(await gitOnIndex(site, index, ["ls-files", "--stage", "-t", "-z"]))) {
    const { tag, mode = "", blob = "", stage, path = "" } = ENTRY.exec(line)?.groups ?? {};
    layout.indexed.add(path);
    if (tag === "S") continue;
    if (mode === GITLINK) layout.submodules.push(path);
    else if (stage === "0") layout.files.set(path, { mode, blob });
  }
  for (const [path, file] of checkpoint.files) {
    if (file) layout.files.set(path, file);
    else layout.files.delete(path);
  }
  return layout;
}

/** `unknown` is what was there, but of which the wanted checkpoint holds nothing: its lack is no reason to delete. */
function planFiles(now: Layout, wanted: Layout, { leftOut, unknown }: { leftOut: string[]; unknown: string[] }): Plan {
  const [isLeftOut, isUnknown] = [among(leftOut), among(unknown)];
  const plan: Plan = { writes: new Map(), deletions: [], spared: [...leftOut], known: now.files };
  for (const [path, version] of wanted.files)
    if (!Bun.deepEquals(version, now.files.get(path)) && !isLeftOut(path)) plan.writes.set(path, version);
  for (const path of now.files.keys())
    if (!wanted.files.has(path) && !isLeftOut(path)) (isUnknown(path) ? plan.spared : plan.deletions).push(path);
  return plan;
}

function placeFiles(top: string, staging: string, plan: Plan, takenAt: number): Omit<Restored, "remarks"> {
  const restored: string[] = [];
  const deleted: string[] = [];
  const spared = new Set(plan.spared);
  const isSaved = (path: string, stats: BigIntStats): boolean => plan.known.has(path) && stats.ctimeMs <= takenAt;
  const inspect = inspector(top);
  for (const path of plan.deletions) {
    const stats = inspect(path);
    if (stats && !isSaved(path, stats)) spared.add(path);
    else if (stats) {
      rmSync(onDisk(top, path));
      deleted.push(path);
    }
  }
  for (const folder of [...new Set(deleted.flatMap(parentsOf))].sort().reverse())
    if (join(top, readable(folder)) !== process.cwd()) removeIfEmpty(top, folder);

  for (const [path, version] of plan.writes) {
    const isFree = makeRoom(top, path);
    const [present, fresh] = [isFree ? statsAt(top, path) : undefined, statsAt(staging, path)];
    if (!fresh) throw failed("git-failed", `git did not check out ${readable(path)}.`, "Run the command again.");
    // Git knows only whether it can be run. A file that was private stays so.
    if ("blob" in version && present?.isFile() && fresh.isFile()) {
      const shared = Number(present.mode) & 0o066;
      chmodSync(onDisk(staging, path), Number(fresh.mode) & (0o700 | shared | ((shared & 0o044) >> 2)));
    }
    if (present && isSameFile(top, staging, path)) continue;
    if (!isFree || (present && !isSaved(path, present))) spared.add(path);
    else {
      moveFile(staging, top, path);
      restored.push(path);
    }
  }
  const named = (paths: Iterable<string>): string[] => [...paths].sort().map(readable);
  return { restored: named(restored), deleted: named(deleted), left_alone: named(spared) };
}

/** False if a file stands where one of its folders should, or a folder with files in it stands in its own place. */
function makeRoom(top: string, path: string): boolean {
  for (const parent of parentsOf(path)) {
    const stats = statsAt(top, parent);
    if (!stats) mkdirSync(onDisk(top, parent));
    else if (!stats.isDirectory()) return false;
  }
  return path.endsWith("/") || !statsAt(top, path)?.isDirectory() || removeHollow(top, path);
}

function removeHollow(top: string, folder: string): boolean {
  for (const name of readdirSync(onDisk(top, folder), "latin1"))
    if (statsAt(top, `${folder}/${name}`)?.isDirectory()) removeHollow(top, `${folder}/${name}`);
  return removeIfEmpty(top, folder);
}

function removeIfEmpty(top: string, folder: string): boolean {
  try {
    rmdirSync(onDisk(top, folder));
    return true;
  } catch {
    return false;
  }
}

function isSameFile(top: string, staging: string, path: string): boolean {
  const [present, fresh] = [statsAt(top, path), statsAt(staging, path)];
  if (!fresh || present?.mode !== fresh.mode || present.size !== fresh.size) return false;
  const read = (file: Buffer): Buffer => (fresh.isFile() ? readFileSync(file) : readlinkSync(file, "buffer"));
  return read(onDisk(top, path)).equals(read(onDisk(staging, path)));
}

function moveFile(staging: string, top: string, path: string): void {
  const [source, target] = [onDisk(staging, path), onDisk(top, path)];
  try {
    renameSync(source, target);
  } catch (error) {
    if (systemCode(error) !== "EXDEV") throw error;
    const partial = onDisk(top, [...parentsOf(path).slice(-1), ".coppice.partial"].join("/"));
    rmSync(partial, { force: true });
    if (statsAt(staging, path)?.isFile()) copyFileSync(source, partial);
    else symlinkSync(readlinkSync(source, "buffer"), partial);
    renameSync(partial, target);
  }
}
