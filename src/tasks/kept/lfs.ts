// `git lfs prune` spares only what branches and checkouts need, so kept work holds hard links to its LFS content.
import { copyFileSync, existsSync, linkSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { git, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { keptPath } from "./shelf.ts";

/** A pointer file is smaller than this. */
const POINTER_BYTES = 1024;

/** Keeps the content that `roots` lead to, but for what a remote or the main checkout's history has. */
export async function keepLfsContent(repo: Repo, id: string, roots: string[]): Promise<void> {
  for (const [oid, path] of await lfsContentOf(repo, [...roots, "--not", "--remotes", "HEAD"]))
    share(path, keptPath(repo, id, "lfs", oid));
}

/** Where the content is, or would be, of each pointer that these revisions lead to. */
export async function lfsContentOf(repo: Repo, revisions: string[]): Promise<[oid: string, path: string][]> {
  // A repository that has used Git LFS has its folder or its settings.
  if (!existsSync(join(repo.commonDir, "lfs")) && !/^\[lfs\b/im.test(readRaw(join(repo.commonDir, "config")) ?? ""))
    return [];
  const filters = [`--filter=blob:limit=${POINTER_BYTES}`, "--filter=object:type=blob", "--filter-provided-objects"];
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", ...filters];
  const [blobs, storage] = await Promise.all([git(repo.root, [...list, ...revisions, "--"]), storageOf(repo)]);
  const pointers = blobs && (await git(repo.root, ["cat-file", "--batch"], { input: blobs }));
  return (pointers.match(/(?<=^oid sha256:)[0-9a-f]{64}$/gm) ?? []).map((oid) => [oid, contentPath(storage, oid)]);
}

export async function restoreLfsContent(repo: Repo, id: string): Promise<void> {
  const oids = listFolder(keptPath(repo, id, "lfs"));
  if (oids.length === 0) return;
  const storage = await storageOf(repo);
  for (const oid of oids) share(keptPath(repo, id, "lfs", oid), contentPath(storage, oid));
}

export async function storageOf(repo: Repo): Promise<string> {
  return resolve(repo.commonDir, (await tryGit(repo.root, ["config", "lfs.storage"])).stdout.trim() || "lfs");
}

export function contentPath(storage: string, oid: string): string {
  return join(storage, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

export function share(from: string, to: string): void {
  if (!existsSync(from) || existsSync(to)) return;
  mkdirSync(dirname(to), { recursive: true });
  try {
    linkSync(from, to);
  } catch {
    copyFileSync(from, `${to}.partial`);
    renameSync(`${to}.partial`, to);
  }
}
