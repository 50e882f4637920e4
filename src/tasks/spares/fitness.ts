// Whether a spare can stand in for a fresh checkout.

import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, splitNul } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { configDir, expandTilde } from "../../platform/paths.ts";
import type { GitConfig } from "../create/checkout.ts";
import { readNote } from "../dependencies/store.ts";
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
/** What these write depends on the file alone. */
const PURE_FILTERS = ["lfs", "git-crypt"];

/** Besides the commit, all that a checkout with this config and git folder depends on. */
export function conditionsOf(repo: Repo, config: GitConfig, gitDir: string): string {
  const settings = [...config].filter(([key]) => SHAPING.test(key)).sort();
  const attributes = [
    join(repo.commonDir, "info/attributes"),
    expandTilde(config.get("core.attributesfile") ?? join(dirname(configDir()), "git/attributes")),
  ];
  const patterns = config.has("core.sparsecheckout") ? [join(gitDir, "info/sparse-checkout")] : [];
  const files = [...attributes, ...patterns].map(readRaw);
  const user = [process.umask(), process.getuid?.(), process.env.GIT_LFS_SKIP_SMUDGE];
  return Bun.hash(JSON.stringify([settings, files, user, repo.commonDir])).toString(36);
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

/** The tracked files that a checkout of `commit` would not write alike. Null where that may be any of them. */
export async function outdatedFiles(
  spare: Spare,
  note: SpareNote,
  commit: string,
  config: GitConfig,
): Promise<string[] | null> {
  const filters = [...config.keys()]
    .flatMap((key) => /^filter\.(.+)\.(?:smudge|process)$/.exec(key)?.[1] ?? [])
    .filter((name) => !PURE_FILTERS.includes(name));
  const list = async (isNeeded: boolean, args: string[]): Promise<string[]> =>
    isNeeded ? splitNul(await git(spare.path, ["-c", "core.fsmonitor=false", ...args])) : [];
  const [statuses, filtered] = await Promise.all([
    list(note.commit !== commit, ["diff-tree", "-r", "-z", "--name-status", "--no-renames", note.commit, commit]),
    list(filters.length > 0, ["ls-files", "-z", "--", ...filters.map((name) => `:(attr:filter=${name})`)]),
    // The spare's commit may have been pruned since.
  ]).catch(() => [null, null]);
  if (!statuses || !filtered) return null;
  const changed = statuses.filter((_, index) => index % 2 === 1);
  // A path that only the new commit has may lead through one of the spare's links.
  const present = changed.filter((_, index) => statuses[2 * index] !== "A");
  const isInTheWay = (file: string): boolean =>
    note.installed.some((path) => `${file}/`.startsWith(`${path}/`) || path.startsWith(`${file}/`));
  return changed.some((file) => /(^|\/)\.(gitattributes|lfsconfig)$/.test(file) || isInTheWay(file))
    ? null
    : [...present, ...filtered];
}
