// Where a merged result is built and checked. It is like a linked worktree, but its git folder lies outside
// `worktrees/`, so no command lists it. That folder is inside the repository's, where conditional includes and filters
// expect it. The files are outside, and below no dot folder: many tools skip or refuse what is under one.
//
// A site in use has its git folder in `sites/`, under its process's name. One that was closed in good order is parked
// for the next landing. Both steps are renames, so a site has one user at a time, and a killed landing's is never reused.

import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../../git/checkout-safety.ts";
import { settingsAsEnvironment } from "../../git/environment.ts";
import { git, readGitConfig } from "../../git/git.ts";
import { linkUnlisted } from "../../git/links.ts";
import { checkoutOf, coppiceDir, type Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import type { Environment } from "../../platform/process.ts";
import { isOrphaned, ownedName } from "../../platform/process-identity.ts";
import { endProcessTree, type ProcessTree } from "../../platform/process-tree.ts";
import { checkOut, type GitConfig, shareFilterKeys } from "../../tasks/create/checkout.ts";
import { attributesIn, type Origin, park, recipeOf, type Seal, sealSite, takeParked } from "./parking.ts";
import { makeFolder, removeFolder } from "./site-folder.ts";

/** It may be closed more than once. */
export type Site = AsyncDisposable & {
  path: string;
  gitDir: string;
  /** For wt's own git there. It has the settings of the base's checkout, and runs no hook. */
  env: Environment;
  /** The tree is ended with the site, even after a kill. */
  adopt: (tree: ProcessTree) => void;
  /** Call it before anything but wt's own git writes there. Whatever is written afterwards goes when the site closes. */
  seal: () => Promise<void>;
};

/** Git in a site runs no hook, replays no recorded resolution, merges both sides and moves no branch. */
const QUIET: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["core.splitIndex", "false"],
  ["rerere.enabled", "false"],
  ["pull.twohead", "ort"],
  ["rebase.updateRefs", "false"],
  ["submodule.recurse", "false"],
  ["maintenance.auto", "false"],
];
/** Settings that describe one checkout, and not how its user works. */
const OF_ONE_CHECKOUT = /^(core\.(bare|worktree|sparsecheckout)|index\.sparse|include)/;

/** A checkout of `commit`, which is to go on the branch `base`. It equals a fresh one, but for installed dependencies. */
export async function openSite(repo: Repo, base: string, commit: string): Promise<Site> {
  const gitDir = newGitDir(repo);
  const config = await readGitConfig(checkoutOf(repo, base) ?? repo.root);
  const recipe = recipeOf(repo, config);
  const furnished = async (path: string): Promise<{ site: Site; attributes: string }> => {
    const env = await furnish(repo, { path, gitDir }, config, commit);
    const attributes = await attributesIn(path, env);
    return { site: siteAt(repo, { path, gitDir, env }, recipe === null ? null : { recipe, attributes }), attributes };
  };
  try {
    const parked = takeParked(repo, gitDir, recipe);
    // Whatever is wrong with a parked site, a fresh one puts right.
    const reused = parked && (await furnished(parked.path).catch(() => null));
    if (reused && reused.attributes === parked?.attributes) return reused.site;
    await clearSite(repo, gitDir);
    return (await furnished(makeFolder(repo, gitDir))).site;
  } catch (error) {
    await clearSite(repo, gitDir);
    throw error;
  }
}

/** Removes what killed landings left, and ends their checks. */
export async function clearSites(repo: Repo): Promise<void> {
  for (const name of listFolder(coppiceDir(repo, "sites")).filter(isOrphaned))
    await clearSite(repo, coppiceDir(repo, "sites", name));
}

export function dropParkedSite(repo: Repo): void {
  takeParked(repo, newGitDir(repo), null);
}

function newGitDir(repo: Repo): string {
  return coppiceDir(repo, "sites", ownedName());
}

/** Git writes only the files that are not already as `commit` has them. */
async function furnish(repo: Repo, checkout: Checkout, wanted: GitConfig, commit: string): Promise<Environment> {
  const { path, gitDir } = checkout;
  linkUnlisted(repo, checkout, commit);
  shareFilterKeys(repo, gitDir);
  const own = await readGitConfig(path);
  const lacking = [...wanted].filter(([key, value]) => own.get(key) !== value && !OF_ONE_CHECKOUT.test(key));
  const env = settingsAsEnvironment([...lacking, ...QUIET]);
  if (existsSync(join(repo.commonDir, "reftable")))
    await git(path, ["update-ref", "--no-deref", "HEAD", commit], { env });
  await checkOut(repo, checkout, wanted, env);
  return env;
}

/** With no `origin`, it is not to be parked. */
function siteAt(repo: Repo, place: Checkout & { env: Environment }, origin: Origin | null): Site {
  const { gitDir } = place;
  let sealing: Promise<Seal> | null = null;
  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    await endChecks(gitDir);
    const parking = async (): Promise<boolean> => origin !== null && park(repo, place, origin, await sealing);
    const isParked = await parking().catch(() => false);
    if (!isParked) await clearSite(repo, gitDir);
  };
  return {
    ...place,
    adopt: (tree) => appendFileSync(join(gitDir, "trees"), `${JSON.stringify(tree)}\n`),
    async seal() {
      if (origin) sealing ??= sealSite(repo, place);
      await sealing;
    },
    [Symbol.asyncDispose]: () => (closing ??= close()),
  };
}

async function clearSite(repo: Repo, gitDir: string): Promise<void> {
  await endChecks(gitDir);
  removeFolder(repo, gitDir);
  removeTree(gitDir);
}

async function endChecks(gitDir: string): Promise<void> {
  for (const line of readRaw(join(gitDir, "trees"))?.match(/^\{.*\}$/gm) ?? []) await endProcessTree(JSON.parse(line));
  removeTree(join(gitDir, "trees"));
}
