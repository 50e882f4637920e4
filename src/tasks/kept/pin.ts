// Once a worktree's git folder is on the shelf, git no longer sees the objects that it names. Refs stand in for it.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import type { Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { keepLfsContent } from "./lfs.ts";
import { type Kept, keptPath, keptRef } from "./shelf.ts";

/** The files of a worktree's git folder that name objects: its log, its own refs, and any operation in progress. */
const NAMING_FILES = /^(HEAD|(?!FETCH)[A-Z_]+_HEAD|MERGE_AUTOSTASH|AUTO_MERGE|BISECT_[A-Z_]+)$/;
const NAMING_FOLDERS = ["logs", "refs", "rebase-merge", "rebase-apply", "sequencer"];
/** A whole id, or the short one of a step that is still to do. */
const OBJECT_ID = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b|(?<=^(?:pick|revert) )[0-9a-f]{4,}\b/gm;
/** In a partial clone, asking after an object would otherwise fetch it. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1" };

/** Points refs at everything that only the task holds on to, so that `git gc` spares it and `git fsck` finds it. */
export async function pinObjects(repo: Repo, kept: Kept): Promise<void> {
  const indexStamp = (): number | undefined => statSync(join(kept.gitDir, "index"), { throwIfNoEntry: false })?.ctimeMs;
  const before = indexStamp();
  await pinOnce(repo, kept);
  // Something in the worktree has run git meanwhile.
  if (indexStamp() !== before) await pinOnce(repo, kept);
}

async function pinOnce(repo: Repo, kept: Kept): Promise<void> {
  const { branchCommit, headCommit } = kept;
  const pins = new Map([
    ["branch", branchCommit],
    ["head", headCommit === branchCommit ? null : headCommit],
  ]);
  const tips = [branchCommit, headCommit].filter((tip) => tip !== null);
  const ids = new Set([...namedObjects(repo, kept), ...(await indexedObjects(repo, kept))]);
  const objects = await existingObjects(
    repo,
    [...ids].filter((id) => !tips.includes(id) && !/^0+$/.test(id)),
  );
  const idsOf = (wanted: string): string[] => objects.flatMap(({ id, type }) => (type === wanted ? [id] : []));

  const commits = idsOf("commit");
  const heads = commits.length > 0 ? await git(repo.root, ["merge-base", "--independent", ...tips, ...commits]) : "";
  for (const id of [...heads.split("\n"), ...idsOf("tag")]) if (!tips.includes(id)) pins.set(`also-${id}`, id);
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

/** What the index holds and HEAD does not: staged content, cached trees and the sides of resolved conflicts. */
async function indexedObjects(repo: Repo, { gitDir, headCommit }: Kept): Promise<string[]> {
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--single-worktree"];
  const args = ["--git-dir", gitDir, ...list, "--indexed-objects", ...(headCommit ? [`^${headCommit}^{tree}`] : [])];
  return (await git(repo.root, args, { env: OFFLINE })).split("\n").filter(Boolean);
}

async function existingObjects(repo: Repo, names: string[]): Promise<{ id: string; type: string }[]> {
  if (names.length === 0) return [];
  const output = await git(repo.root, ["cat-file", "--batch-check"], { input: names.join("\n"), env: OFFLINE });
  const found = [...output.matchAll(/^(\w+) (commit|tag|tree|blob) /gm)];
  return [...new Map(found.map(([, id = "", type = ""]) => [id, { id, type }])).values()];
}
