// Once a worktree's git folder is on the shelf, git no longer sees the objects that it names. Refs stand in for it.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { OFFLINE } from "../../git/environment.ts";
import { git, isGitAtLeast, splitNul } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { readReflog } from "../../git/reflog.ts";
import type { Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { keepLfsContent } from "./lfs.ts";
import { type Kept, keptPath, keptRef } from "./shelf.ts";

/** The files of a worktree's git folder that name objects: its log, its own refs, and any operation in progress. */
const NAMING_FILES = /^(HEAD|(?!FETCH)[A-Z_]+_HEAD|MERGE_AUTOSTASH|AUTO_MERGE|BISECT_[A-Z_]+)$/;
const NAMING_FOLDERS = ["logs", "refs", "rebase-merge", "rebase-apply", "sequencer"];
/** A whole id, or the short one of a step that is still to do. */
const OBJECT_ID = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b|(?<=^(?:pick|revert) )[0-9a-f]{4,}\b/gm;
/** With reftable, these are in no file of their own. */
const OWN_REFS = [
  "ORIG_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "REBASE_HEAD",
  "BISECT_HEAD",
  "MERGE_AUTOSTASH",
  "AUTO_MERGE",
];

/** How the part of an index begins that holds the sides of resolved conflicts. */
const RESOLVE_UNDO = "REUC";

/**
 * Points refs at everything that only the task holds on to, so that `git gc` spares it and `git fsck` finds it.
 * `unstagedAt` is the stamp of an index in which nothing was staged.
 */
export async function pinObjects(repo: Repo, kept: Kept, unstagedAt: string | undefined): Promise<void> {
  const before = indexStamp(kept.gitDir);
  // Git would look up each of its entries, only to find them all in HEAD.
  const isIndexPlain =
    before !== undefined && before === unstagedAt && !readFileSync(join(kept.gitDir, "index")).includes(RESOLVE_UNDO);
  await pinOnce(repo, kept, !isIndexPlain);
  // Something in the worktree has run git meanwhile.
  if (indexStamp(kept.gitDir) !== before) await pinOnce(repo, kept, true);
}

/** It changes whenever git writes the index. */
export function indexStamp(gitDir: string): string | undefined {
  const stats = statSync(join(gitDir, "index"), { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.ctimeMs}`;
}

async function pinOnce(repo: Repo, kept: Kept, withIndex: boolean): Promise<void> {
  const { branchCommit, headCommit } = kept;
  const pins = new Map([
    ["branch", branchCommit],
    ["head", headCommit === branchCommit ? null : headCommit],
  ]);
  const objects = await existingObjects(repo, await unreachedObjects(repo, kept, withIndex));
  const idsOf = (wanted: string): string[] => objects.flatMap(({ id, type }) => (type === wanted ? [id] : []));
  for (const id of [...idsOf("commit"), ...idsOf("tag")]) pins.set(`also-${id}`, id);
  // A flat tree: unlike `git write-tree`, this works while the index has conflicts.
  const input = [
    ...idsOf("blob").map((id) => `100644 blob ${id}\t${id}\n`),
    ...idsOf("tree").map((id) => `040000 tree ${id}\t${id}\n`),
  ].join("");
  if (input) pins.set("staged", await git(repo.root, ["mktree"], { input }));

  const wanted = [...pins].flatMap(([name, id]) => (id ? [{ ref: keptRef(kept.id, name), id }] : []));
  await lockingGit(repo, ["update-ref", "--stdin"], {
    refs: wanted.map(({ ref }) => ref),
    input: wanted.map(({ ref, id }) => `update ${ref} ${id}\n`).join(""),
  });
  await keepLfsContent(
    repo,
    kept.id,
    wanted.map(({ id }) => id),
  );
}

function namedObjects(repo: Repo, { id, gitDir }: Kept): string[] {
  const files = listFolder(gitDir).flatMap((name) => {
    if (NAMING_FILES.test(name)) return [join(gitDir, name)];
    if (!NAMING_FOLDERS.includes(name)) return [];
    return readdirSync(join(gitDir, name), { recursive: true, encoding: "utf8" }).map((file) =>
      join(gitDir, name, file),
    );
  });
  return [...files, keptPath(repo, id, "reflog")].flatMap((file) => readRaw(file)?.match(OBJECT_ID) ?? []);
}

async function namedInTables(repo: Repo, { gitDir, record }: Kept): Promise<string[]> {
  if (!existsSync(join(gitDir, "reftable"))) return [];
  const folders = ["refs/bisect", "refs/worktree", "refs/rewritten"];
  const [refs, ...logs] = await Promise.all([
    git(repo.root, ["--git-dir", gitDir, "for-each-ref", "--format=%(objectname)", ...folders]),
    readReflog(repo, gitDir, "HEAD"),
    record.branch === null ? [] : readReflog(repo, repo.commonDir, `refs/heads/${record.branch}`),
  ]);
  return [...OWN_REFS, ...(refs.match(OBJECT_ID) ?? []), ...logs.flat().map(({ commit }) => commit)];
}

/** Git counts these among an index's objects only from 2.38. */
async function resolvedSides({ root }: Repo, { gitDir }: Kept): Promise<string[]> {
  if (await isGitAtLeast("2.38")) return [];
  const entries = splitNul(await git(root, ["--git-dir", gitDir, "ls-files", "--resolve-undo", "-z"]));
  return entries.flatMap((entry) => entry.split(" ")[1] ?? []);
}

/**
 * What the branch and HEAD do not lead to, of the objects named and of those in the index: staged content, cached
 * trees and the sides of resolved conflicts. A commit that another of them leads to is left out.
 */
async function unreachedObjects(repo: Repo, kept: Kept, withIndex: boolean): Promise<string[]> {
  const { gitDir, branchCommit, headCommit } = kept;
  const pinned = [branchCommit, headCommit].flatMap((tip) =>
    tip ? [`^${tip}`, ...(withIndex ? [`^${tip}^{tree}`] : [])] : [],
  );
  const others = await Promise.all([namedInTables(repo, kept), withIndex ? resolvedSides(repo, kept) : []]);
  const input = [...new Set([...namedObjects(repo, kept), ...others.flat(), ...pinned]), ""].join("\n");
  const what = ["--objects", "--filter=tree:0", "--no-object-names", "--parents", "--missing=allow-any"];
  const from = ["--ignore-missing", "--single-worktree", ...(withIndex ? ["--indexed-objects"] : []), "--stdin"];
  const output = await git(repo.root, ["--git-dir", gitDir, "rev-list", ...what, ...from], { input, env: OFFLINE });
  const parents = new Set(output.match(/(?<= )\w+/g));
  return (output.match(/^\w+/gm) ?? []).filter((id) => !parents.has(id));
}

export async function existingObjects(repo: Repo, names: string[]): Promise<{ id: string; type: string }[]> {
  if (names.length === 0) return [];
  const output = await git(repo.root, ["cat-file", "--batch-check"], { input: names.join("\n"), env: OFFLINE });
  return [...output.matchAll(/^(\w+) (commit|tag|tree|blob) /gm)].map(([, id = "", type = ""]) => ({ id, type }));
}
