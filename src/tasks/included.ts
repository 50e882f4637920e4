// `.wt-include` names the ignored files, such as `.env`, that each new task gets a copy of.

import { constants, cpSync, existsSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Change, parseStatus } from "../git/changes.ts";
import { git, splitNul } from "../git/git.ts";
import { mainCheckout, type Repo } from "../git/repo.ts";
import { failed } from "../platform/errors.ts";
import { readText, statsIfAny } from "../platform/files.ts";
import { fingerprint } from "../platform/fingerprint.ts";
import { foldersOf, isWithin, realPath } from "../platform/paths.ts";
import { inBatches } from "../platform/process.ts";
import { dependencyFolderOf } from "./regenerable.ts";

export const INCLUDE_FILE = ".wt-include";
const PATTERN_FILES = [INCLUDE_FILE, ".worktreeinclude"];

export function includeFileOf(repo: Repo): string | undefined {
  return PATTERN_FILES.map((name) => join(mainCheckout(repo), name)).find((path) => existsSync(path));
}

/**
 * The ignored files in a checkout that the repo's patterns match. A dependency folder counts only if one names it.
 * `known` is what `readChanges` has just listed there, ignored files included.
 */
export async function includedFiles(repo: Repo, checkout: string, known?: Change[]): Promise<string[]> {
  const file = includeFileOf(repo);
  if (!file) return [];
  const patterns = readText(file);
  if (/\r(?!\n)/.test(patterns))
    throw failed("invalid", `${file} ends its lines with CR alone, which git cannot read.`, "Save it with LF or CRLF.");
  const named = new Set(patterns.replace(/^[#!].*/gm, "").split(/[\s/]+/));
  const wanted = (path: string): boolean => {
    const folder = dependencyFolderOf(path);
    return folder === undefined || named.has(folder);
  };
  // Two steps, so that git never walks the dependency folders.
  const ignored = (known ?? (await changesWithin(checkout, reachOf(patterns))))
    .flatMap(({ state, path }) => (state === "!!" ? path : []))
    .filter(wanted);
  const matched: string[] = [];
  for (const batch of inBatches(ignored)) {
    const args = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", `--exclude-from=${file}`, "--"];
    matched.push(...splitNul(await git(checkout, [...args, ...batch])));
  }
  // An entry that ends in a slash is another repository or worktree.
  return matched.filter((path) => wanted(path) && !path.endsWith("/"));
}

/** The names at the top of a checkout to which the patterns keep. None, if one of them can match anywhere. */
export function reachOf(patterns: string): string[] {
  const lines = patterns.split(/\r?\n/).filter((line) => !/^([#!]|\s*$)/.test(line));
  const tops = lines.flatMap((line) => /^(?:\/([\w.-]+)(?:\/|$)|([\w.-]+)\/\S)/.exec(line)?.slice(1).join("") ?? []);
  const isKnown = tops.length === lines.length && !tops.some((top) => /^\.+$/.test(top));
  return isKnown ? [...new Set(tops)] : [];
}

/** With no `tops`, in the whole checkout. */
async function changesWithin(checkout: string, tops: string[]): Promise<Change[]> {
  const flags = ["--porcelain=v2", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal"];
  const paths = tops.map((top) => `:(icase)${top}`);
  return parseStatus(await git(checkout, ["--no-literal-pathspecs", "status", ...flags, "--", ...paths]));
}

/** Copies by reflink where the file system can, over nothing and never through a link. Returns what it copied. */
export function copyIncluded(paths: string[], from: string, to: string): string[] {
  return paths.filter((path) => {
    const target = join(to, path);
    const parent = realPath(dirname(target));
    const isBelowFile = [parent, ...foldersOf([parent])].some((folder) => statsIfAny(folder)?.isFile());
    if (isBelowFile || !isWithin(parent, to) || statsIfAny(target)) return false;
    cpSync(join(from, path), target, {
      mode: constants.COPYFILE_FICLONE,
      verbatimSymlinks: true,
      preserveTimestamps: true,
    });
    return true;
  });
}

/** Tells one content of a path from another. Null for a folder, whose content this cannot vouch for. */
export function fingerprintOf(path: string): string | null {
  const stats = statsIfAny(path);
  if (!stats) return "absent";
  if (stats.isSymbolicLink()) return fingerprint(`link ${readlinkSync(path)}`);
  if (!stats.isFile()) return null;
  // Reading a data set on every removal would cost more than a needless refusal.
  return fingerprint(stats.size > 16_000_000 ? `${stats.size} ${stats.mtimeMs}` : readFileSync(path, "base64"));
}

export function fingerprints(folder: string, paths: string[]): Record<string, string> {
  const entries = paths.map((path) => [path, dependencyFolderOf(path) ? null : fingerprintOf(join(folder, path))]);
  return Object.fromEntries(entries.filter(([, content]) => content !== null));
}
