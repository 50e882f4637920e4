// Git's objects and LFS content, from one repository to another. Only what the receiver lacks is packed.

import { existsSync, statSync } from "node:fs";
import { gitEnvironment, OFFLINE } from "../../git/environment.ts";
import { git, gitError, tryGit } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { HOME_REFS } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { childEnvironment } from "../../platform/process.ts";
import { contentPath, lfsContentOf, share, storageOf } from "../../tasks/kept/lfs.ts";
import { existingObjects } from "../../tasks/kept/pin.ts";
import type { PackedObjects } from "./calls.ts";
import { type Cargo, damaged, sha256Of } from "./cargo.ts";

const RECENT_COMMITS = 1000;
const RECENT_REFS = 300;
const BLOCK_BYTES = 4096;

/** What a sender asks about. */
export async function recentCommits(repo: Repo, tips: string[]): Promise<string[]> {
  return lines(await git(repo.root, ["rev-list", `--max-count=${RECENT_COMMITS}`, ...tips, "--"]));
}

/** What a receiver answers: which of those it has, and its own tips, which the sender may know. */
export async function heldCommits(repo: Repo, recent: string[]): Promise<string[]> {
  const tips = ["for-each-ref", `--count=${RECENT_REFS}`, "--sort=-committerdate", "--format=%(objectname)"];
  const [own, known] = await Promise.all([
    git(repo.root, [...tips, "refs/heads", "refs/remotes", HOME_REFS]),
    knownCommits(repo, recent),
  ]);
  return [...new Set([...lines(own), ...known])];
}

export async function knownCommits(repo: Repo, commits: string[]): Promise<string[]> {
  return (await existingObjects(repo, commits)).flatMap(({ id, type }) => (type === "commit" ? id : []));
}

/** `checkedOut` are the trees and blobs whose LFS content the receiver needs, however old it is. */
export async function packObjects(
  repo: Repo,
  wanted: { commits: string[]; checkedOut: string[]; common: string[]; bases: PackedObjects["bases"] },
  cargo: Cargo,
): Promise<PackedObjects> {
  const { checkedOut, common, bases } = wanted;
  const range = [...wanted.commits, ...bases.map(({ commit }) => commit), ...common.map((commit) => `^${commit}`)];
  const pack = cargo.newFile();
  const args = ["pack-objects", "--revs", "--thin", "--delta-base-offset", "--quiet", "--stdout"];
  const [, current, earlier] = await Promise.all([
    gitOnFiles(repo.root, args, Buffer.from(`${range.join("\n")}\n`), Bun.file(pack)),
    lfsFiles(repo, checkedOut),
    // A clone needs no old versions of the base's files.
    common.length > 0 ? lfsFiles(repo, range) : [],
  ]);
  const lfs = [...new Map([...current, ...earlier])].map(([oid, path]) => ({ oid, item: cargo.add(path) }));
  return { pack: cargo.add(pack), lfs, bases };
}

/** The items that this repository does not need. */
export async function sparedItems(repo: Repo, { lfs }: PackedObjects): Promise<number[]> {
  const storage = lfs.length > 0 ? await storageOf(repo) : "";
  return lfs.flatMap(({ oid, item }) => (existsSync(contentPath(storage, oid)) ? item : []));
}

/** Throws unless all that `commits` lead to is here afterwards. No ref changes. What a host sends is checked as `git fsck` would. */
export async function unpackObjects(
  repo: Repo,
  { pack, lfs, bases }: PackedObjects,
  { commits, isTrusted }: { commits: string[]; isTrusted: boolean },
  cargo: Cargo,
): Promise<void> {
  const args = ["index-pack", "--stdin", "--fix-thin", ...(isTrusted ? [] : ["--strict"])];
  await gitOnFiles(repo.root, args, Bun.file(cargo.whole(pack, "the pack of commits")), "ignore");
  const tips = [...commits, ...bases.map(({ commit }) => commit)].map((id) => `${id}^{commit}`);
  const walk = ["rev-list", "--objects", "--quiet", "--missing=allow-promisor", ...tips, "--not", "--all", "--"];
  const result = await tryGit(repo.root, walk, { env: OFFLINE });
  if (result.code !== 0) {
    const next = "If either clone is shallow, run git fetch --unshallow in it, then run the command again.";
    throw failed("not-verified", `Some of the history did not arrive. ${gitError(walk, result).message}`, next);
  }
  const storage = lfs.length > 0 ? await storageOf(repo) : "";
  for (const { oid, item } of lfs.filter((one) => !existsSync(contentPath(storage, one.oid)))) {
    const path = cargo.whole(item, "a Git LFS file");
    if ((await sha256Of(path)) !== oid) throw damaged("a Git LFS file");
    share(path, contentPath(storage, oid));
  }
}

/** On a host: notes where the bases are on the person's own machine. Its own branches stay. */
export async function noteHomeBases(repo: Repo, bases: PackedObjects["bases"]): Promise<void> {
  for (const { name, commit } of bases) {
    const ref = HOME_REFS + name;
    await lockingGit(repo, ["update-ref", "--", ref, commit], { refs: [ref] });
  }
}

/** What a checkout of a commit takes on disk. */
export async function checkoutBytes(repo: Repo, commit: string): Promise<number> {
  const [listing, lfs] = await Promise.all([
    git(repo.root, ["ls-tree", "-r", "-l", "--full-tree", commit]),
    lfsFiles(repo, [`${commit}^{tree}`]),
  ]);
  const sizes = [...listing.matchAll(/ (\d+)\t/g)].map(([, size]) => Number(size));
  // LFS content is in the git folder too.
  return roomFor([...sizes, ...lfs.map(([, path]) => 2 * statSync(path).size)]);
}

export function roomFor(sizes: number[]): number {
  return sizes.reduce((sum, size) => sum + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES, 0);
}

/** The content that is here, of what these revisions point to. */
export async function lfsFiles(repo: Repo, revisions: string[]): Promise<[oid: string, path: string][]> {
  return revisions.length === 0 ? [] : (await lfsContentOf(repo, revisions)).filter(([, path]) => existsSync(path));
}

/** For bytes, which `git` would read as text. */
async function gitOnFiles(
  cwd: string,
  args: string[],
  stdin: Uint8Array | Bun.BunFile,
  stdout: Bun.BunFile | "ignore",
): Promise<void> {
  const env = childEnvironment(gitEnvironment(cwd));
  const child = Bun.spawn(["git", ...args], { cwd, env, stdin, stdout, stderr: "pipe" });
  const [code, stderr] = await Promise.all([child.exited, child.stderr.text()]);
  if (code !== 0) throw gitError(args, { code, stderr, stdout: "", timedOut: false });
}

function lines(output: string): string[] {
  return output.split("\n").filter(Boolean);
}
