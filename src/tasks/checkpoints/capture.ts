// Takes a checkpoint. Unless the index or HEAD has changed since the last one, that is a single `git status`, and a
// copy of each file that has changed. It writes nothing in the worktree or its index.

import { mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { GITLINK } from "../../git/effect.ts";
import { git, resolveCommit } from "../../git/git.ts";
import { checkedOutBranch } from "../../git/repo.ts";
import { systemCode } from "../../platform/errors.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { among, inspector, onDisk, parentsOf, stampOf, statsAt } from "./paths.ts";
import { commitsOf, pinCommits } from "./pins.ts";
import { type IndexSurvey, readStatus, renewShadow, surveyIndex, untrackedFolders, type WholeStatus } from "./scan.ts";
import { type Checkpoint, type CheckpointSite, checkpointsPath, type SavedFile, saveContent } from "./store.ts";

const LARGEST_FILE = 10 * 1024 * 1024;
/** In one untracked folder, which is then most likely a package manager's or a build's. */
export const MOST_FILES = 2000;

export const WHY_LEFT_OUT = `a file over ${LARGEST_FILE >> 20} MiB or unreadable, a new folder of over ${MOST_FILES} files, or a nested repository`;

const OPERATION_FILES = /^((MERGE|CHERRY_PICK|REVERT|REBASE)_HEAD|MERGE_(MSG|MODE|RR|AUTOSTASH)|SQUASH_MSG)$/;
export const OPERATION_FOLDERS = ["rebase-merge", "rebase-apply", "sequencer"];
const SPARSE_FILES = ["info/sparse-checkout", "config.worktree"];

/** The coarsest clock that a file system has. A file that is newer may change again and keep its stamp. */
const TICK_MS = 2000;

export type CaptureOptions = {
  /** It is about to be the only copy: nothing is taken from the cache, and all of it is flushed to the disk. */
  durable?: boolean;
  /** No file is too large, and no folder too full. */
  unlimited?: boolean;
  /** Nothing but these paths can differ from HEAD, so no other is looked at. */
  within?: string[];
  others?: Checkpoint["others"];
};

type Pack = { blobs: string; content: string | null; tooLarge: string[] };

type Cache = {
  index?: { stamp: string; survey: IndexSurvey };
  pack?: Pack;
  pinned?: string[];
  /** The content of each file that had this stamp. */
  contents?: Record<string, string>;
};

/** Returns its name. The caller holds the lock of the task's checkpoints. */
export async function capture(site: CheckpointSite, options: CaptureOptions = {}): Promise<string> {
  const cachePath = checkpointsPath(site, "cache/state.json");
  mkdirSync(checkpointsPath(site, "cache"), { recursive: true });
  const cached = (!options.durable && readRaw(cachePath)) || "{}";
  const cache: Cache = JSON.parse(cached);
  const stamp = stampOf(statsAt(site.gitDir, "index"));
  const known = cache.index?.stamp === stamp && statsAt(checkpointsPath(site), "cache/index") && cache.index.survey;
  if (!known) renewShadow(site);
  const [status, survey] = await Promise.all([readStatus(site, options.within), known || surveyIndex(site)]);
  const { filtered, empty, ...flags } = survey;

  const pack = await packStaged(site, status, cache.pack, options);
  const leftOut = [
    ...status.untracked.filter((path) => path.endsWith("/")),
    ...status.staged.flatMap(([path, entries]) => (entries.some(([, id]) => pack.tooLarge.includes(id)) ? path : [])),
    ...(options.unlimited ? [] : await crowdedFolders(site, status.untracked)),
  ];
  const saver = new FileSaver(site, cache.contents ?? {}, options);
  const [isLeftOut, inspect] = [among(leftOut), inspector(site.path)];
  const files: Checkpoint["files"] = [];
  const tracked = new Set([...status.changed, ...flags.assumeUnchanged, ...filtered]);
  const skipped = new Set(flags.skipWorktree);
  for (const path of new Set([...tracked, ...skipped, ...status.untracked])) {
    const file = isLeftOut(path) ? undefined : saver.save(site.path, path, inspect);
    if (file === "left-out") leftOut.push(path);
    else if (file || (file === null && tracked.has(path) && !skipped.has(path))) files.push([path, file]);
  }

  const save = (value: unknown): string => saveContent(site, JSON.stringify(value), options.durable);
  const checkpoint: Checkpoint = {
    ...(await readPosition(site, status.head)),
    staged: status.staged,
    pack: pack.content,
    intended: empty.filter(([path]) => tracked.has(path) || skipped.has(path)),
    flags: save(flags),
    files: files.sort(([a], [b]) => (a < b ? -1 : 1)),
    gitFiles: gitFileNames(site).flatMap((name) => {
      const file = saver.save(site.gitDir, name, inspector(site.gitDir));
      return file && file !== "left-out" ? [[name, file]] : [];
    }),
    leftOut: [...new Set(leftOut)].sort(),
    ignored: save(status.ignored),
    others: options.others,
  };
  const pinned = commitsOf(site, checkpoint);
  if (pinned.some((commit) => !cache.pinned?.includes(commit))) await pinCommits(site, pinned);
  const next = JSON.stringify({ index: { stamp, survey }, pack, pinned, contents: saver.contents } satisfies Cache);
  if (next !== cached) writeAtomic(cachePath, next, { durable: false });
  return save(checkpoint);
}

export function ownBranch({ branch, followsHead }: CheckpointSite): string | null {
  return followsHead ? null : branch;
}

async function readPosition(
  site: CheckpointSite,
  head: string | null,
): Promise<Pick<Checkpoint, "head" | "checkedOut" | "tip" | "fork">> {
  const [own, current] = [ownBranch(site), checkedOutBranch(site.gitDir)];
  const isOwn = own !== null && own === current;
  const tip = isOwn ? head : own && (await resolveCommit(site.path, `refs/heads/${own}`));
  return { head, checkedOut: isOwn || current, tip, fork: site.fork };
}

class FileSaver {
  readonly contents: Record<string, string> = {};
  readonly #settledAt = Date.now() - TICK_MS;

  constructor(
    readonly site: CheckpointSite,
    readonly known: Record<string, string>,
    readonly options: CaptureOptions,
  ) {}

  /** Null when no file or link is there. */
  save(folder: string, path: string, inspect: ReturnType<typeof inspector>): SavedFile | "left-out" | null {
    try {
      const stats = inspect(path);
      if (!stats || stats.isDirectory()) return null;
      const isLink = stats.isSymbolicLink();
      if (!isLink && (!stats.isFile() || (stats.size > LARGEST_FILE && !this.options.unlimited))) return "left-out";
      const [file, stamp] = [onDisk(folder, path), stampOf(stats)];
      const content =
        this.known[stamp] ??
        saveContent(this.site, isLink ? readlinkSync(file, "buffer") : readFileSync(file), this.options.durable);
      if (stats.ctimeMs < this.#settledAt) this.contents[stamp] = content;
      return { content, mode: isLink ? "link" : Number(stats.mode) & 0o7777 };
    } catch (error) {
      if (systemCode(error) === "EACCES") return "left-out";
      if (systemCode(error) === "ENOENT") return null;
      throw error;
    }
  }
}

/** Once they have left the index, `git gc` would take the blobs that are only staged. */
async function packStaged(
  site: CheckpointSite,
  { staged }: WholeStatus,
  last: Pack | undefined,
  options: CaptureOptions,
): Promise<Pack> {
  const ids = staged.flatMap(([, entries]) => entries.flatMap(([mode, id]) => (mode === GITLINK ? [] : `${id}\n`)));
  const blobs = [...new Set(ids)].join("");
  if (blobs === "") return { blobs, content: null, tooLarge: [] };
  if (blobs === last?.blobs) return last;
  const sizes = await git(site.path, ["cat-file", "--batch-check=%(objectname) %(objectsize)"], { input: blobs });
  const { fitting = [], tooLarge = [] } = Object.groupBy(sizes.matchAll(/^(\w+) (\d+)$/gm), ([, , size]) =>
    Number(size) > LARGEST_FILE && !options.unlimited ? "tooLarge" : "fitting",
  );
  const input = fitting.map(([, id]) => `${id}\n`).join("");
  const args = ["pack-objects", "--quiet", "--stdout", "--window=0", "--compression=1"];
  const pack = Buffer.from(await git(site.path, args, { input, encoding: "latin1" }), "latin1");
  return { blobs, content: saveContent(site, pack, options.durable), tooLarge: tooLarge.map(([, id = ""]) => id) };
}

async function crowdedFolders(site: CheckpointSite, untracked: string[]): Promise<string[]> {
  if (untracked.length <= MOST_FILES) return [];
  const counts = new Map((await untrackedFolders(site)).map((folder) => [folder, 0]));
  for (const parent of untracked.flatMap(parentsOf)) {
    const count = counts.get(`${parent}/`);
    if (count !== undefined) counts.set(`${parent}/`, count + 1);
  }
  return [...counts].flatMap(([folder, count]) => (count > MOST_FILES ? folder : []));
}

export function isGitFile(name: string): boolean {
  return (
    OPERATION_FILES.test(name) || SPARSE_FILES.includes(name) || OPERATION_FOLDERS.includes(parentsOf(name)[0] ?? "")
  );
}

function gitFileNames({ gitDir }: CheckpointSite): string[] {
  const names = readdirSync(gitDir).flatMap((name) =>
    OPERATION_FOLDERS.includes(name)
      ? readdirSync(join(gitDir, name), { recursive: true, encoding: "utf8" }).map((file) => `${name}/${file}`)
      : name,
  );
  return [...new Set([...names.filter(isGitFile), ...SPARSE_FILES])].sort();
}
