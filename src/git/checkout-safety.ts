// What git does not do when it writes a checkout: spare ignored files in every case, and clean up after stopping half way.

import { lstatSync, readdirSync, readlinkSync, rmSync, type Stats } from "node:fs";
import { join, relative } from "node:path";
import { removeEmptyFolder } from "../platform/folders.ts";
import { mapParallel } from "../platform/parallel.ts";
import { foldersOf } from "../platform/paths.ts";
import { inBatches, PATHS_PER_CALL, run } from "../platform/process.ts";
import type { Change } from "./changes.ts";
import { ABSENT, type Edit, GITLINK, type TreeEntry } from "./effect.ts";
import { git, splitNul, tryGit } from "./git.ts";
import { lockingGit } from "./locking.ts";
import type { Repo } from "./repo.ts";

export type Checkout = { path: string; gitDir: string };

/** Whether the file $2, of $3 bytes, is how a checkout of the blob $1 begins. */
const IS_PREFIX = 'git cat-file --filters --path="$2" "$1" | head -c "$3" | cmp -s - "./$2"';

/** Whether the file $2 is the blob $1, as it is stored or as it is checked out. */
const IS_CHECKOUT =
  'git cat-file blob "$1" | cmp -s - "./$2" || git cat-file --filters --path="$2" "$1" | cmp -s - "./$2"';
/** The two clean filters that are known to store all of a file. */
const LOSSLESS = ["lfs", "git-crypt"];
/** Files with any other. */
export const LOSSY_FILTER = [":(exclude,attr:!filter)", ...LOSSLESS.map((name) => `:(exclude,attr:filter=${name})`)];
const COMMITTED = /^(?<mode>\d+) \w+ (?<id>\w+)\t(?<path>.*)$/s;
const STAGED = /^(?<tag>.) (?<mode>\d+) (?<id>\w+) \d\t(?<path>.*)$/s;

/** The untracked and ignored files among `changes` that writing these paths would replace. */
export function untrackedInTheWay(checkout: string, changes: Change[], written: string[]): string[] {
  const untracked = changes.flatMap(({ path, state }) => (state === "??" || state === "!!" ? path : []));
  const [paths, folders] = [new Set(written), foldersOf(written)];
  const found = untracked.flatMap((entry) => {
    const path = entry.replace(/\/$/, "");
    if ([path, ...foldersAbove(path)].some((each) => paths.has(each))) return path;
    if (!folders.has(path)) return [];
    if (path === entry) return path;
    // An ignored folder is one entry, however many files it holds.
    const isTaken = (file: string): boolean =>
      // A name that is not UTF-8 cannot be looked up.
      file.includes("\uFFFD") ||
      !!statsOf(checkout, file) ||
      foldersAbove(file).some((above) => statsOf(checkout, above)?.isDirectory() === false);
    return written.filter((file) => file.startsWith(entry) && isTaken(file));
  });
  return found.sort();
}

/** Those of `paths` with edits that `git status` does not show: a clean filter strips them, or git was told not to look. */
export async function hiddenEdits(cwd: string, paths: Set<string>): Promise<string[]> {
  const files = [...paths].filter((path) => statsOf(cwd, path)?.isFile());
  if (files.length === 0) return [];
  // Git would match each entry against each path.
  const named = files.length <= PATHS_PER_CALL ? files : [];
  const [staged, attributes] = await Promise.all([
    readEntries(cwd, ["--literal-pathspecs", "ls-files", "--stage", "-v", "-z", "--", ...named], STAGED),
    git(cwd, ["check-attr", "-z", "--stdin", "filter"], { input: files.join("\0") }),
  ]);
  const filters = attributes.split("\0");
  const lossy = new Set(
    files.filter((_, index) => !["unspecified", ...LOSSLESS].includes(filters[index * 3 + 2] ?? "")),
  );
  const present = new Set(files);
  const suspects = [...staged].filter(
    ([path, { tag }]) => present.has(path) && (/[hsS]/.test(tag ?? "") || lossy.has(path)),
  );
  const found = await mapParallel(suspects, async ([path, { id }]) =>
    (await run(["/bin/sh", "-c", IS_CHECKOUT, "wt", id, path], { cwd })).code === 0 ? [] : [path],
  );
  return found.flat();
}

/**
 * Puts the paths of `edits` back as the commit `head` has them, in the index and the folder. A file goes only if it is
 * a version that git holds, or the first part of one in `edits`: anything else is somebody's work, and stays.
 */
export async function undoWrites(repo: Repo, checkout: Checkout, head: string, edits: Edit[]): Promise<void> {
  const { path: cwd, gitDir } = checkout;
  const [committed, staged] = await Promise.all([
    readEntries(cwd, ["ls-tree", "-r", "-z", head], COMMITTED),
    readEntries(cwd, ["ls-files", "--stage", "-t", "-z"], STAGED),
  ]);
  const versions = new Map<string, string[]>();
  for (const [path, each] of Map.groupBy(edits, (edit) => edit.path)) {
    const entries = [...each.flatMap(({ before, after }) => [after, before]), committed.get(path)];
    versions.set(path, [...new Set(entries.flatMap((entry) => (entry && entry.mode !== ABSENT ? entry.id : [])))]);
  }

  // Deleting comes first, since it makes room on a full disk.
  for (const path of await writtenByGit(cwd, versions, committed, staged)) {
    rmSync(join(cwd, path));
    for (const folder of foldersAbove(path)) removeEmptyFolder(join(cwd, folder));
  }
  const stale = [...versions].flatMap(([path, ids]) => {
    const [now, wanted] = [staged.get(path), committed.get(path)];
    const isRight = now?.id === wanted?.id && now?.mode === wanted?.mode && now?.tag !== "M";
    return isRight || (now && now.tag !== "M" && !ids.includes(now.id)) ? [] : path;
  });
  const change = async (args: string[], lines: string[]): Promise<void> => {
    if (lines.length > 0) await lockingGit(repo, args, { cwd, gitDir, input: `${lines.join("\0")}\0` });
  };
  const line = (path: string, entry?: TreeEntry): string => `${entry?.mode ?? 0} ${entry?.id ?? head}\t${path}`;
  const kept = stale.filter((path) => committed.has(path));
  await change(
    ["update-index", "-z", "--index-info"],
    [...stale.map((path) => line(path)), ...kept.map((path) => line(path, committed.get(path)))],
  );
  const isSparse = (path: string): boolean => staged.get(path)?.tag === "S";
  await change(["update-index", "--skip-worktree", "-z", "--stdin"], kept.filter(isSparse));
  const missing = [...versions.keys()].filter((path) => committed.has(path) && !isSparse(path) && !statsOf(cwd, path));
  await change(["checkout-index", "--index", "-z", "--stdin"], missing);
}

/** Whether a checkout of `commit` that stopped half way holds a file that git did not write. */
export async function holdsForeignFiles(cwd: string, commit: string): Promise<boolean> {
  const committed = await readEntries(cwd, ["ls-tree", "-r", "-z", commit], COMMITTED);
  const versions = new Map([...committed].map(([path, { id }]) => [path, [id]]));
  const ours = new Set([".git", ...(await writtenByGit(cwd, versions, new Map(), new Map()))]);
  return readdirSync(cwd, { recursive: true, withFileTypes: true }).some(
    (entry) => !entry.isDirectory() && !ours.has(relative(cwd, join(entry.parentPath, entry.name))),
  );
}

async function readEntries(
  cwd: string,
  args: string[],
  line: RegExp,
): Promise<Map<string, TreeEntry & { tag?: string }>> {
  const entries = splitNul(await git(cwd, args)).map((text) => line.exec(text)?.groups ?? {});
  return new Map(entries.map(({ path = "", mode = "", id = "", tag }) => [path, { mode, id, tag }]));
}

/** The files that differ from what is committed, and hold nothing that git does not. */
async function writtenByGit(
  cwd: string,
  versions: Map<string, string[]>,
  committed: Map<string, TreeEntry>,
  staged: Map<string, TreeEntry>,
): Promise<string[]> {
  const present = [...versions.keys()].flatMap((path) => {
    const stats = foldersAbove(path).some((above) => statsOf(cwd, above)?.isSymbolicLink()) ? null : statsOf(cwd, path);
    return stats && committed.get(path)?.mode !== GITLINK ? { path, stats } : [];
  });
  const ours: string[] = [];
  for (const { path } of present.filter(({ stats }) => stats.isSymbolicLink())) {
    const id = await git(cwd, ["hash-object", "--stdin"], { input: readlinkSync(join(cwd, path)) });
    if (id !== committed.get(path)?.id && versions.get(path)?.includes(id)) ours.push(path);
  }
  for (const batch of inBatches(present.filter(({ stats }) => stats.isFile()))) {
    const ids = (await tryGit(cwd, ["hash-object", "--", ...batch.map(({ path }) => path)])).stdout.split("\n");
    for (const [index, { path, stats }] of batch.entries()) {
      const [id = "", known = [], entry] = [ids[index], versions.get(path), committed.get(path)];
      if (id === entry?.id && entry.mode === (stats.mode & 0o100 ? "100755" : "100644")) continue;
      // Git stores a merged file before it writes it out. One that a person has staged is stored too.
      const isStored = async (): Promise<boolean> =>
        id !== staged.get(path)?.id && (await tryGit(cwd, ["cat-file", "-e", id])).code === 0;
      if (known.includes(id) || (await isStored()) || (await beginsAny(cwd, path, stats.size, known))) ours.push(path);
    }
  }
  return ours;
}

async function beginsAny(cwd: string, path: string, size: number, blobs: string[]): Promise<boolean> {
  if (size === 0) return true;
  for (const blob of blobs) {
    if ((await run(["/bin/sh", "-c", IS_PREFIX, "wt", blob, path, String(size)], { cwd })).code === 0) return true;
  }
  return false;
}

/** Nearest first. */
function foldersAbove(path: string): string[] {
  return [...foldersOf([path])];
}

/** Null also where a file stands in a folder's place. */
function statsOf(checkout: string, path: string): Stats | null {
  try {
    return lstatSync(join(checkout, path));
  } catch {
    return null;
  }
}
