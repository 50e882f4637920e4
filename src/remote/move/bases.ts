// Tells a host where the bases are on this machine, so that it knows what has landed. A new clone is made the same way.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { git, readGitConfig } from "../../git/git.ts";
import { isShallow } from "../../git/partial.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { failed, refused } from "../../platform/errors.ts";
import { removeTree } from "../../platform/folders.ts";
import { store } from "../../platform/store/store.ts";
import { baseBranch, freshestTip } from "../../tasks/base.ts";
import { repoName, reposFolders, resolveRepo } from "../../tasks/repos.ts";
import { listTasks } from "../../tasks/task.ts";
import type { CloneRequest, Given, Gives, Manifest, MoveSide, PackedObjects } from "./calls.ts";
import { Cargo, carry, damaged, type OnProgress, requireRoom } from "./cargo.ts";
import {
  checkoutBytes,
  heldCommits,
  knownCommits,
  noteHomeBases,
  packObjects,
  recentCommits,
  unpackObjects,
} from "./objects.ts";

/** The host names the bases of its tasks, but gets only the default branch and those on which something has landed. */
export async function tellBases(repo: Repo, host: MoveSide, spec: string): Promise<void> {
  const landedOn = store().query<{ base: string }, [string]>("SELECT DISTINCT base FROM landings WHERE repo = ?");
  const all = await tipsOf(repo, [null, ...landedOn.all(repo.root).map(({ base }) => base)]);
  const recent =
    all.length > 0
      ? await recentCommits(
          repo,
          all.map(({ commit }) => commit),
        )
      : [];
  const { names, commits } = await host.call("bases", { repo: spec, recent });
  const [bases, common] = [all.filter(({ name }) => names.includes(name)), await knownCommits(repo, commits)];
  if (bases.length === 0 || common.length === 0) return;
  await sendBases(repo, host, { bases, common, checkedOut: [] });
  await host.call("learn", {});
}

/** Makes a clone on the host that has the default branch, and returns its root. */
export async function sendClone(repo: Repo, host: MoveSide, onProgress?: OnProgress): Promise<string> {
  const [[tip], { remotes }] = await Promise.all([tipsOf(repo, [null]), readRefs(repo)]);
  if (!tip || isShallow(repo))
    throw refused(
      "no-clone",
      `${repo.root} lacks some of its history, so no clone can be made from it.`,
      "Clone it on the host.",
    );
  const { config, main } = remotes;
  const identity = (["user.name", "user.email"] as const).flatMap((key): CloneRequest["identity"] => {
    const value = config.get(key);
    return value ? [[key, value]] : [];
  });
  const { root } = await host.call("clone", {
    name: repoName(repo),
    format: tip.commit.length === 64 ? "sha256" : "sha1",
    origin: withoutCredentials(config.get(`remote.${main}.url`) ?? ""),
    identity,
    bytes: await checkoutBytes(repo, tip.commit),
  });
  await sendBases(repo, host, { bases: [tip], common: [], checkedOut: [`${tip.commit}^{tree}`] }, onProgress);
  await host.call("learn", {});
  return root;
}

/** A remote's address with no password or token in it. Null for one that means nothing on another machine. Pure. */
export function withoutCredentials(address: string): string | null {
  if (/^([\w.-]+@)?\w[\w.-]*:(?![:/]\/|:)[^@\s]+$/.test(address)) return address;
  const url = URL.parse(address);
  if (!url || !/^(https?|ssh|git):$/.test(url.protocol)) return null;
  return `${url.protocol}//${url.protocol === "ssh:" && url.username ? `${url.username}@` : ""}${url.host}${url.pathname}`;
}

/** The host's side of both. */
export class Learner {
  repo: Repo | undefined;
  #clone: { request: CloneRequest; root: string } | undefined;

  async bases({ repo: spec, recent }: Given<"bases">): Promise<Gives<"bases">> {
    const repo = resolveRepo(spec);
    const [refs, commits] = await Promise.all([readRefs(repo), heldCommits(repo, recent)]);
    this.repo = repo;
    return { commits, names: listTasks(repo).flatMap(({ base }) => baseBranch(repo, refs, base) ?? base ?? []) };
  }

  /** It is made under a hidden name, so a cut transfer leaves no half of a repository. */
  async clone(request: CloneRequest): Promise<string> {
    const [folder = ""] = reposFolders();
    const [root, partial] = [join(folder, request.name), join(folder, `.${request.name}.coppice-clone`)];
    if (existsSync(root)) throw refused("path-exists", `${root} exists, and is no repository.`, "Move it away.");
    removeTree(partial);
    mkdirSync(partial, { recursive: true });
    requireRoom(folder, request.bytes);
    await git(partial, ["init", "--quiet", `--object-format=${request.format}`]);
    this.repo = { root: partial, commonDir: join(partial, ".git"), bare: false, slug: "" };
    this.#clone = { request, root };
    return root;
  }

  async learn(manifest: Manifest | undefined, cargo: Cargo): Promise<void> {
    const [{ repo }, objects] = [this, manifest?.repos[0]];
    if (!repo || !objects) throw damaged("the list of repositories");
    await unpackObjects(repo, objects, { commits: [], isTrusted: true }, cargo);
    await noteHomeBases(repo, objects.bases);
    if (this.#clone) await finishClone(repo.root, this.#clone, objects);
    [this.repo, this.#clone] = [undefined, undefined];
  }
}

async function finishClone(
  partial: string,
  { request, root }: { request: CloneRequest; root: string },
  { bases: [tip], lfs }: PackedObjects,
): Promise<void> {
  if (!tip) throw failed("no-ref", "The clone has no branch.", "Clone it on the host.");
  const config = await readGitConfig(partial);
  for (const [key, value] of request.identity) if (!config.has(key)) await git(partial, ["config", "--", key, value]);
  if (lfs.length > 0) await git(partial, ["lfs", "install", "--local"]);
  await git(partial, ["symbolic-ref", "HEAD", `refs/heads/${tip.name}`]);
  await git(partial, ["reset", "--quiet", "--hard", tip.commit]);
  if (request.origin) await git(partial, ["remote", "add", "--", "origin", request.origin]);
  renameSync(partial, root);
}

async function sendBases(
  repo: Repo,
  host: MoveSide,
  wanted: { bases: PackedObjects["bases"]; common: string[]; checkedOut: string[] },
  onProgress?: OnProgress,
): Promise<void> {
  using cargo = new Cargo();
  const objects = await packObjects(repo, { ...wanted, commits: [] }, cargo);
  await carry({ sizes: cargo.sizes, repos: [objects], tasks: [] }, (...part) => cargo.read(...part), host, onProgress);
}

/** Null stands for the default branch. */
export async function tipsOf(repo: Repo, bases: (string | null)[]): Promise<PackedObjects["bases"]> {
  const refs = await readRefs(repo);
  const tips: PackedObjects["bases"] = [];
  for (const name of new Set(bases.flatMap((base) => baseBranch(repo, refs, base) ?? []))) {
    const tip = await freshestTip(repo, refs, name);
    if (tip) tips.push({ name, commit: tip.commit });
  }
  return tips;
}
