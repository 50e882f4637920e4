// Brings a checkout's dependencies in line with its lock files. A stamp in its git folder says what it has, and is taken
// away before any change, so that a kill leaves nothing that passes for installed.

import { existsSync, lstatSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { readChanges } from "../../git/changes.ts";
import type { Checkout } from "../../git/checkout-safety.ts";
import type { Repo } from "../../git/repo.ts";
import { listFolder, readNote, writeAtomic } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { fileNameFor } from "../../platform/paths.ts";
import { dependencyFolderOf, holdsRepository } from "../regenerable.ts";
import type { Dependencies } from "../settings.ts";
import { type AskTrust, installCommands } from "../trust.ts";
import { type CheckOptions, type CheckResult, runChecks } from "../verify.ts";
import { keyOf } from "./key.ts";
import { managerOf } from "./managers.ts";
import { canRewrite, filesToRewrite, rewrite } from "./movable.ts";
import { addEntry, entryTree, holdEntry } from "./store.ts";
import { breakHardLinks, isIntact, mirror, type Sealed, seal } from "./tree.ts";

export type Aligned = Pick<Dependencies, "install" | "lock"> & {
  /** `installed` can be copied to the next checkout; `in-place` cannot. */
  outcome: "current" | "copied" | "installed" | "in-place" | "left-out" | "untrusted" | "failed";
  failure?: Pick<CheckResult, "ending" | "output">;
};

export type AlignOptions = Partial<Pick<CheckOptions, "timeoutMs" | "signal" | "onSpawn">> & {
  askTrust?: AskTrust;
  onProgress?: (step: string) => void;
  /** For a checkout that will be moved. It gets only what the store has, or also what is not known to be tied to a folder. */
  only?: "stored" | "movable";
  /** Nobody works in the checkout, so nothing among its packages is worth keeping. */
  isScratch?: boolean;
};

/** `place` is the checkout's path, where the files work only there. */
type Stamp = { key: string; files: Sealed; place: string | null };
type Job = Checkout & AlignOptions & { repo: Repo; wanted: Dependencies; all: Dependencies[] };

const INSTALL_TIMEOUT_MS = 1_800_000;

/**
 * One result for each entry of the setting `dependencies` whose lock file the checkout has, up to the first that fails.
 * Where they are right already this reads the lock file and the packages' change times, and writes nothing. An edit
 * to an installed package is undone. Call it once the included files, such as `.npmrc`, are there.
 */
export async function alignDependencies(
  repo: Repo,
  checkout: Checkout,
  options: AlignOptions = {},
): Promise<Aligned[]> {
  const { dependencies: all, trusted } = await installCommands(repo, options.askTrust);
  const results: Aligned[] = [];
  for (const wanted of all.filter(({ lock }) => existsSync(join(checkout.path, lock)))) {
    const { path, gitDir } = checkout;
    const result = trusted ? await align({ ...options, path, gitDir, repo, wanted, all }) : UNTRUSTED;
    results.push({ install: wanted.install, lock: wanted.lock, ...result });
    if (result.outcome === "failed") break;
  }
  return results;
}

const UNTRUSTED = { outcome: "untrusted" } as const;

/**
 * What `alignDependencies` has put in a checkout and would still look after, relative to it. Whoever cleans the checkout
 * spares these.
 */
export async function installedPaths(repo: Repo, { path, gitDir }: Checkout): Promise<string[]> {
  if (listFolder(join(gitDir, STAMPS)).length === 0) return [];
  const { dependencies, trusted } = await installCommands(repo);
  return dependencies
    .filter(({ lock }) => trusted && existsSync(join(path, lock)))
    .flatMap(({ lock }) => readNote<Stamp>(stampPath(gitDir, lock))?.files.paths ?? []);
}

async function align(job: Job): Promise<Pick<Aligned, "outcome" | "failure">> {
  const { repo, path, gitDir, wanted, onProgress } = job;
  const key = await keyOf(path, wanted);
  const stamp = readNote<Stamp>(stampPath(gitDir, wanted.lock));
  const same = stamp?.key === key ? stamp : null;
  if (same && (same.place ?? path) === path && isIntact(path, same.files)) return { outcome: "current" };

  using held = await holdEntry(repo, key, () => onProgress?.(`waiting for another command's ${wanted.install}`));
  const { entry } = held;
  const mayInstall = job.only === undefined || (job.only === "movable" && !entry);
  const present = (await survey(job)).outputs;
  // Commits in there, as after `pip install -e git+…`, may be nowhere else.
  const mayReplace = job.isScratch || !(await holdsRepository(present.map((output) => join(path, output))));
  const stored = mayReplace && entry && (entry.naming.length === 0 || canRewrite(path)) ? entry.files : null;
  if (!stored && !mayInstall) return { outcome: "left-out" };
  rmSync(stampPath(gitDir, wanted.lock), { force: true });
  if (entry && stored) {
    if (!same && stored.paths.length > 0) onProgress?.(`copying the packages of ${wanted.lock}`);
    for (const output of present) if (!same || !stored.paths.includes(output)) removeTree(join(path, output));
    mirror(entryTree(repo, key), path, { ...stored, changedAt: same?.files.changedAt ?? 0 });
    rewrite(entryTree(repo, key), entry.naming, entry.place, path);
    writeStamp(job, key, stored.paths, entry.naming.length === 0);
    return { outcome: "copied" };
  }
  // What cannot be shared is installed side by side.
  if (entry) held[Symbol.dispose]();
  // A failed install should not have cost a task its other outputs.
  for (const output of mayReplace ? present : [])
    if (job.isScratch || dependencyFolderOf(`${output}/`)) removeTree(join(path, output));
  // A manager leaves alone what it finds, as Yarn does a package that was unplugged and edited.
  const isAfresh = !present.some((output) => lstatSync(join(path, output), { throwIfNoEntry: false })?.isDirectory());
  return await install(job, key, !entry && mayReplace && isAfresh);
}

async function install(job: Job, key: string, mayStore: boolean): Promise<Pick<Aligned, "outcome" | "failure">> {
  const { repo, path, wanted, signal, onSpawn, timeoutMs = INSTALL_TIMEOUT_MS } = job;
  const before = seal(path, (await survey(job)).others);
  job.onProgress?.(`running ${wanted.install}`);
  // The result is shared, so the command is told of no task.
  const env = { WT_NAME: undefined, WT_PORT: undefined, WT_REPO: repo.root };
  const cwd = join(path, dirname(wanted.lock));
  const [result] = await runChecks([wanted.install], { cwd, env, timeoutMs, signal, onSpawn });
  if (!result?.passed)
    return { outcome: "failed", failure: result && { ending: result.ending, output: result.output } };

  const { outputs, others } = await survey(job);
  if (!wanted.hard_links) breakHardLinks(path, outputs);
  // A command that also builds or edits something depends on more than its key, and so runs every time.
  const isContained =
    managerOf(wanted.lock) !== undefined &&
    others.join("\0") === before.paths.join("\0") &&
    seal(path, others).changedAt === before.changedAt;
  const naming = isContained ? filesToRewrite(path, outputs) : null;
  if (mayStore) {
    const files = naming && { paths: outputs, changedAt: 0, hardLinks: wanted.hard_links };
    addEntry(repo, key, { lock: wanted.lock, place: path, naming: naming ?? [], files });
  }
  if (isContained) writeStamp(job, key, outputs, naming?.length === 0);
  return { outcome: naming ? "installed" : "in-place" };
}

/** All that git does not hold as it is: the ignored paths that this manager fills, and the rest. */
async function survey({ path, wanted, all }: Job): Promise<{ outputs: string[]; others: string[] }> {
  const fills = ({ lock }: Dependencies, file: string): boolean => {
    const inside = relative(dirname(lock), file) + (file.endsWith("/") ? "/" : "");
    return !inside.startsWith("../") && (managerOf(lock)?.outputs?.test(inside) ?? false);
  };
  const nearestFirst = all.toSorted((a, b) => b.lock.split("/").length - a.lock.split("/").length);
  const [outputs, others]: [string[], string[]] = [[], []];
  for (const { path: file, state } of await readChanges(path, { ignored: true })) {
    const isIgnored = state === "!!" || (state === "??" && isLinkedFolder(path, file));
    const owner = isIgnored ? nearestFirst.find((each) => fills(each, file)) : undefined;
    if (!owner || owner === wanted) (owner ? outputs : others).push(file.replace(/\/$/, ""));
  }
  return { outputs, others };
}

/** The pattern `node_modules/` misses a link of that name, through which an install would reach another checkout. */
function isLinkedFolder(checkout: string, file: string): boolean {
  return (
    dependencyFolderOf(file) === undefined &&
    dependencyFolderOf(`${file}/`) !== undefined &&
    lstatSync(join(checkout, file), { throwIfNoEntry: false })?.isSymbolicLink() === true
  );
}

/** Where the stamps are, in a checkout's git folder. */
export const STAMPS = "coppice/dependencies";

function writeStamp({ path, gitDir, wanted }: Job, key: string, paths: string[], isMovable: boolean): void {
  const stamp: Stamp = { key, files: seal(path, paths, wanted.hard_links), place: isMovable ? null : path };
  writeAtomic(stampPath(gitDir, wanted.lock), JSON.stringify(stamp), { durable: false });
}

function stampPath(gitDir: string, lock: string): string {
  return join(gitDir, STAMPS, fileNameFor(lock));
}
