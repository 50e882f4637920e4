// Whether a spare can stand in for a fresh checkout.

import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, splitNul, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { readNote, readRaw, writeAtomic } from "../../platform/files.ts";
import { configDir, expandTilde } from "../../platform/paths.ts";
import type { GitConfig } from "../create/checkout.ts";
import { isIntact, type Sealed, seal } from "../dependencies/tree.ts";
import { notePath, type Spare } from "./spare.ts";

/** `since` is when its checkout began. `files` leaves out the `installed` paths, which have stamps of their own. */
export type SpareNote = {
  commit: string;
  since: number;
  conditions: string;
  installed: string[];
  files: Sealed;
  index: Sealed;
};

/** The settings of git that decide what a checkout writes. */
export const SHAPING =
  /^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|ignorestat|attributesfile|sparsecheckout|sharedrepository)|attr\.|index\.|filter\.|lfs\.fetch)/;

/** Besides the commit, all that a checkout with this config and git folder depends on. */
export function conditionsOf(repo: Repo, config: GitConfig, gitDir: string): string {
  const settings = [...config].filter(([key]) => SHAPING.test(key)).sort();
  const patterns = config.has("core.sparsecheckout") ? [join(gitDir, "info/sparse-checkout")] : [];
  const files = [...attributeFiles(repo, config), ...patterns].map(readRaw);
  const user = [process.umask(), process.getuid?.(), process.env.GIT_LFS_SKIP_SMUDGE];
  return Bun.hash(JSON.stringify([settings, files, user, repo.commonDir])).toString(36);
}

/** Those that apply to every checkout, whatever its commit. */
export function attributeFiles({ commonDir }: Repo, config: GitConfig): string[] {
  const personal = config.get("core.attributesfile") ?? join(dirname(configDir()), "git/attributes");
  return [join(commonDir, "info/attributes"), expandTilde(personal)];
}

export function readSpareNote(spare: Spare): SpareNote | null {
  return readNote<SpareNote>(notePath(spare));
}

export function writeSpareNote(spare: Spare, known: Omit<SpareNote, "files" | "index">): void {
  const files = seal(spare.path, readdirSync(spare.path), false, new Set(known.installed));
  const note: SpareNote = { ...known, files, index: seal(spare.gitDir, ["index"]) };
  writeAtomic(notePath(spare), JSON.stringify(note), { durable: false });
}

/** Nothing has been added, changed or taken away since the note was written. */
export function isUntouched({ path, gitDir }: Spare, { files, index, installed }: SpareNote): boolean {
  const skipped = new Set(installed);
  return (
    lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true &&
    readdirSync(path).every((name) => files.paths.includes(name)) &&
    isIntact(gitDir, index) &&
    isIntact(path, files, skipped)
  );
}

/** The spare's files that `commit` has otherwise, or not at all. Null where a checkout may write any file otherwise. */
export async function changedFiles(repo: Repo, note: SpareNote, commit: string): Promise<string[] | null> {
  if (note.commit === commit) return [];
  const args = ["diff-tree", "-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none"];
  const { code, stdout } = await tryGit(repo.root, [...args, note.commit, commit]);
  // The spare's commit may have been pruned since.
  if (code !== 0) return null;
  const statuses = splitNul(stdout);
  const changed = statuses.filter((_, index) => index % 2 === 1);
  const isInTheWay = (file: string): boolean =>
    note.installed.some((path) => `${file}/`.startsWith(`${path}/`) || path.startsWith(`${file}/`));
  if (changed.some((file) => /(^|\/)\.(gitattributes|lfsconfig)$/.test(file) || isInTheWay(file))) return null;
  // A path that only the new commit has may lead through one of the spare's links.
  return changed.filter((_, index) => statuses[2 * index] !== "A");
}

/** The files that a spare leaves out. A filter other than LFS may decrypt them, or write them otherwise in another folder. */
export async function filteredFiles(spare: Spare, config: GitConfig): Promise<string[]> {
  if (!hasImpureFilter(config)) return [];
  const others = ["!filter", "-filter", "filter=lfs"].map((attribute) => `:(exclude,attr:${attribute})`);
  return splitNul(await git(spare.path, ["-c", "core.fsmonitor=false", "ls-files", "-z", "--", ".", ...others]));
}

export function hasImpureFilter(config: GitConfig): boolean {
  return config.keys().some((key) => /^filter\.(?!lfs\.).*\.(smudge|process)$/.test(key));
}
