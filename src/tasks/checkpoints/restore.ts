// Puts a worktree back as a checkpoint has it. All that can fail is done first, in a scratch folder; then files are
// moved into place one by one. Only a file that the checkpoint `from` holds is ever deleted or replaced, so going
// back to `from` loses nothing, and running it again from a new checkpoint finishes one that was cut short.

import { constants, copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { GITLINK } from "../../git/effect.ts";
import { git, splitNul } from "../../git/git.ts";
import { copyIndex } from "../../git/snapshot.ts";
import { refused } from "../../platform/errors.ts";
import { removeTree } from "../../platform/folders.ts";
import { isGitFile, OPERATION_FOLDERS } from "./capture.ts";
import { among } from "./paths.ts";
import { type FilePlan, type FileVersion, makeRoom, moveFile, type Placed, placeFiles } from "./place.ts";
import { moveHead, planMove } from "./position.ts";
import { gitOnIndex, shadowIndex } from "./scan.ts";
import { type Checkpoint, type CheckpointSite, checkpointsPath, readSaved } from "./store.ts";
import { type DraftIndex, feed, fillIndex, markIntended, setFlags, writeSaved } from "./unfold.ts";

export type Rewound = Placed & { remarks: string[] };

/** Ready to be carried out. Nothing has changed yet. */
export type Restoration = Disposable & { apply(): Promise<Rewound> };

/** `submodules` has the commit of each. */
type Layout = {
  files: Map<string, FileVersion>;
  indexed: Set<string>;
  submodules: Map<string, string>;
  hasTwins: boolean;
};

const ENTRY = /^(?<tag>.) (?<mode>\d+) (?<blob>\w+) (?<stage>\d)\t(?<path>.*)$/s;

/** `from` is the checkpoint that was taken last, at `takenAt`, under the lock that the caller still holds. */
export async function prepareRestore(
  site: CheckpointSite,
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
    const now = await layoutOf(site, shadowIndex(site), from);
    // With a sparse index, some versions of git write an entry twice. Reading a tree over that would lose it.
    if (!now.hasTwins) copyIndex(site.gitDir, draft.index);
    await fillIndex(draft, to);
    await dropLostEntries(draft, to);
    await markIntended(draft, to, scratch);
    await setFlags(draft, to);
    const wanted = await layoutOf(site, draft.index, to);
    const plan = planFiles(now, wanted, {
      leftOut: [...from.leftOut, ...to.leftOut],
      unknown: [...readSaved<string[]>(site, to.ignored), ...wanted.submodules.keys().map((path) => `${path}/`)],
    });
    plan.spared.push(...uncovered(site, plan, from, to));
    const fromGit = [...plan.writes].flatMap(([path, version]) => ("blob" in version ? path : []));
    await feed(draft, ["checkout-index", `--prefix=${staging}/`, "-z", "--stdin"], fromGit);
    for (const [path, version] of plan.writes) if ("content" in version) writeSaved(site, staging, path, version);
    const gitFiles = to.gitFiles.filter(([name]) => isGitFile(name));
    for (const [name, file] of gitFiles) writeSaved(site, join(scratch, "git"), name, file);

    const apply = async (): Promise<Rewound> => {
      requireFreeIndex(site);
      const remarks = await moveHead(site, move);
      const files = placeFiles(site.path, staging, plan, takenAt);
      for (const path of wanted.submodules.keys()) if (!now.indexed.has(path)) makeRoom(site.path, `${path}/`);
      await gitOnIndex(site, draft.index, ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
      copyFileSync(draft.index, join(site.gitDir, "index.lock"), constants.COPYFILE_EXCL);
      renameSync(join(site.gitDir, "index.lock"), join(site.gitDir, "index"));
      for (const name of [...OPERATION_FOLDERS, ...from.gitFiles.map(([name]) => name)])
        removeTree(join(site.gitDir, name));
      for (const [name] of gitFiles) if (makeRoom(site.gitDir, name)) moveFile(join(scratch, "git"), site.gitDir, name);
      return { ...files, remarks };
    };
    return { apply, [Symbol.dispose]: clear };
  } catch (error) {
    clear();
    throw error;
  }
}

function requireFreeIndex({ gitDir, path }: CheckpointSite): void {
  const lock = join(gitDir, "index.lock");
  if (existsSync(lock))
    throw refused("in-use", `A git command is at work in ${path}.`, `Let it finish. If none is, delete ${lock}`);
}

/** A staged file that was too large to save is in the repository only until `git gc` takes it. */
async function dropLostEntries(draft: DraftIndex, { staged, leftOut }: Checkpoint): Promise<void> {
  const isLeftOut = among(leftOut);
  for (const [path, entries] of staged.filter(([path]) => isLeftOut(path))) {
    const input = entries.map(([mode, id]) => (mode === GITLINK ? "" : `${id}\n`)).join("");
    if (/ missing$/m.test(await git(draft.site.path, ["cat-file", "--batch-check"], { input })))
      await feed(draft, ["update-index", "--force-remove", "-z", "--stdin"], [path]);
  }
}

async function layoutOf(site: CheckpointSite, index: string, checkpoint: Checkpoint): Promise<Layout> {
  const layout: Layout = { files: new Map(), indexed: new Set(), submodules: new Map(), hasTwins: false };
  for (const line of splitNul(await gitOnIndex(site, index, ["ls-files", "--stage", "-t", "-z"]))) {
    const { tag, mode = "", blob = "", stage, path = "" } = ENTRY.exec(line)?.groups ?? {};
    layout.hasTwins ||= stage === "0" && layout.indexed.has(path);
    layout.indexed.add(path);
    if (tag === "S") continue;
    if (mode === GITLINK) layout.submodules.set(path, blob);
    else if (stage === "0") layout.files.set(path, { mode, blob });
  }
  for (const [path, file] of checkpoint.files) {
    if (file) layout.files.set(path, file);
    else layout.files.delete(path);
  }
  return layout;
}

/** `unknown` is what was there, but of which the wanted checkpoint holds nothing: its lack is no reason to delete. */
function planFiles(
  now: Layout,
  wanted: Layout,
  { leftOut, unknown }: { leftOut: string[]; unknown: string[] },
): FilePlan {
  const [isLeftOut, isUnknown] = [among(leftOut), among(unknown)];
  const moved = [...now.submodules].flatMap(([path, commit]) =>
    wanted.submodules.get(path) === commit ? [] : `${path}/`,
  );
  const plan: FilePlan = { writes: new Map(), deletions: [], spared: [...leftOut, ...moved], known: now.files };
  for (const [path, version] of wanted.files)
    if (!Bun.deepEquals(version, now.files.get(path)) && !isLeftOut(path)) plan.writes.set(path, version);
  for (const path of now.files.keys())
    if (!wanted.files.has(path) && !isLeftOut(path)) (isUnknown(path) ? plan.spared : plan.deletions).push(path);
  return plan;
}

/** Ignored files that are new since `to`, where the rules go back too: the next `git add` may take them. */
function uncovered(site: CheckpointSite, { writes, deletions }: FilePlan, from: Checkpoint, to: Checkpoint): string[] {
  const rules = [...writes.keys(), ...deletions].filter((path) => /(^|\/)\.gitignore$/.test(path));
  const wasIgnored = among(readSaved<string[]>(site, to.ignored));
  const isRuled = (path: string): boolean => rules.some((file) => path.startsWith(file.slice(0, -".gitignore".length)));
  return readSaved<string[]>(site, from.ignored).filter((path) => isRuled(path) && !wasIgnored(path));
}
