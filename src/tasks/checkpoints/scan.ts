// What git says of a worktree. It is asked about a copy of the index, which it may refresh without disturbing anyone.

import { rmSync } from "node:fs";
import { LOSSY_FILTER } from "../../git/checkout-safety.ts";
import { git, splitNul } from "../../git/git.ts";
import { copyIndex } from "../../git/snapshot.ts";
import type { RunOptions } from "../../platform/process.ts";
import { type Checkpoint, type CheckpointSite, checkpointsPath, type Flags, type IndexEntry } from "./store.ts";

export type WholeStatus = Pick<Checkpoint, "head" | "staged"> & {
  /** In the index, and different in the folder. */
  changed: string[];
  /** A repository of its own ends in a slash. */
  untracked: string[];
  ignored: string[];
};

/** `filtered` files have a clean filter that may strip what they hold. `git add -N` makes one of the `empty` entries. */
export type IndexSurvey = Flags & { filtered: string[]; empty: [path: string, mode: string][] };

/** In SHA-1 and in SHA-256. */
const EMPTY_ENTRY =
  /\0. (\d+) (?:e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813) 0\t([^\0]*)/g;

/** The index is read and written just as it stands, whole and in one file, and no hook hears of it. */
const PLAINLY = [
  "core.sparseCheckout=false",
  "index.sparse=false",
  "core.splitIndex=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.hooksPath=/dev/null",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

const STATUS = [
  ...["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"],
  ...["--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"],
];

/** Runs git on an index that is not the worktree's own. Its output is a string of bytes. */
export function gitOnIndex(
  site: CheckpointSite,
  index: string,
  args: string[],
  options: RunOptions = {},
): Promise<string> {
  const env = { GIT_INDEX_FILE: index, GIT_DIR: site.gitDir, GIT_WORK_TREE: site.path, ...options.env };
  return git(options.cwd ?? site.path, [...PLAINLY, ...args], { ...options, env, encoding: "latin1" });
}

export function shadowIndex(site: CheckpointSite): string {
  return checkpointsPath(site, "cache/index");
}

export function renewShadow(site: CheckpointSite): void {
  for (const suffix of ["", ".lock"]) rmSync(shadowIndex(site) + suffix, { force: true });
  copyIndex(site.gitDir, shadowIndex(site));
}

export async function readStatus(site: CheckpointSite, within?: string[]): Promise<WholeStatus> {
  // No path at all would mean every path, and git never reports `.git`.
  const args = within ? ["--literal-pathspecs", ...STATUS, "--", ".git", ...within] : STATUS;
  return parseWholeStatus(await gitOnIndex(site, shadowIndex(site), args, { env: { GIT_OPTIONAL_LOCKS: "1" } }));
}

/** The files that `git status` does not vouch for. It changes only when the index does. */
export async function surveyIndex(site: CheckpointSite): Promise<IndexSurvey> {
  const [listing, filtered] = await Promise.all([
    listIndex(site, shadowIndex(site)),
    gitOnIndex(site, shadowIndex(site), ["--no-literal-pathspecs", "ls-files", "-z", ...LOSSY_FILTER]),
  ]);
  const empty = [...listing.matchAll(EMPTY_ENTRY)].map(([, mode = "", path = ""]): [string, string] => [path, mode]);
  return { ...flagsIn(listing), filtered: splitNul(filtered), empty };
}

export async function readFlags(site: CheckpointSite, index: string): Promise<Flags> {
  return flagsIn(await listIndex(site, index));
}

async function listIndex(site: CheckpointSite, index: string): Promise<string> {
  return `\0${await gitOnIndex(site, index, ["ls-files", "--stage", "-v", "-z"])}`;
}

function flagsIn(listing: string): Flags {
  const tagged = (tags: RegExp): string[] => [...listing.matchAll(tags)].map(([, path = ""]) => path);
  return { skipWorktree: tagged(/\0[Ss] [^\t]*\t([^\0]*)/g), assumeUnchanged: tagged(/\0[hs] [^\t]*\t([^\0]*)/g) };
}

/** The folders that hold no tracked file. */
export async function untrackedFolders(site: CheckpointSite): Promise<string[]> {
  const args = ["ls-files", "--others", "--exclude-standard", "--directory", "-z"];
  return splitNul(await gitOnIndex(site, shadowIndex(site), args)).filter((path) => path.endsWith("/"));
}

function parseWholeStatus(output: string): WholeStatus {
  const status: WholeStatus = { head: null, staged: [], changed: [], untracked: [], ignored: [] };
  for (const line of splitNul(output)) {
    if (line.startsWith("? ")) status.untracked.push(line.slice(2));
    else if (line.startsWith("! ")) status.ignored.push(line.slice(2));
    else if (line.startsWith("1 ")) readOrdinary(status, line.split(" "));
    else if (line.startsWith("u ")) readUnmerged(status, line.split(" "));
    else status.head ??= /^# branch\.oid (\w+)$/.exec(line)?.[1] ?? null;
  }
  return status;
}

function readOrdinary(status: WholeStatus, fields: string[]): void {
  const [, [inIndex, inFolder] = "", submodule = "", , mode = "", folderMode = "", , object = ""] = fields;
  const path = fields.slice(8).join(" ");
  if (inIndex !== ".") status.staged.push([path, inIndex === "D" ? [] : [[mode, object, 0]]]);
  if (inFolder === ".") return;
  if (submodule.startsWith("S") && folderMode === "160000") status.untracked.push(`${path}/`);
  else status.changed.push(path);
}

function readUnmerged(status: WholeStatus, fields: string[]): void {
  const path = fields.slice(10).join(" ");
  const sides = [1, 2, 3].map((stage): IndexEntry => [fields[2 + stage] ?? "", fields[6 + stage] ?? "", stage]);
  status.staged.push([path, sides.filter(([mode]) => Number(mode) !== 0)]);
  status.changed.push(path);
}
