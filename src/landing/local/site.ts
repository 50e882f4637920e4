// Where a merged result is built and checked. It is like a linked worktree, but its git folder lies outside
// `worktrees/`, so no command lists it. That folder is inside the repository's, where conditional includes and filters
// expect it. The files are outside, and below no dot folder: many tools skip or refuse what is under one.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { settingsAsEnvironment } from "../../git/environment.ts";
import { git, readGitConfigEntries } from "../../git/git.ts";
import { checkoutOf, coppiceDir, type Repo } from "../../git/repo.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { realPath } from "../../platform/paths.ts";
import type { Environment } from "../../platform/process.ts";
import { isAlive, thisProcess } from "../../platform/process-identity.ts";
import { endProcessTree, type ProcessTree } from "../../platform/process-tree.ts";
import { checkOut, shareFilterKeys } from "../../tasks/create/checkout.ts";

export type Site = AsyncDisposable & {
  path: string;
  gitDir: string;
  /** For wt's own git there. It has the settings of the base's checkout, and runs no hook. */
  env: Environment;
  /** The tree is ended with the site, even after a kill. */
  adopt: (tree: ProcessTree) => void;
};

/** Git in a site runs no hook, replays no recorded resolution, merges both sides and moves no branch. */
const QUIET: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["rerere.enabled", "false"],
  ["pull.twohead", "ort"],
  ["rebase.updateRefs", "false"],
  ["submodule.recurse", "false"],
  ["maintenance.auto", "false"],
];
/** Settings that describe one checkout, and not how its user works. */
const OF_ONE_CHECKOUT = /^(core\.(bare|worktree|sparsecheckout)|index\.sparse|include)/;
const PREFIX = "coppice-site-";

/** A fresh checkout of `commit`, which is to go on the branch `base`. */
export async function openSite(repo: Repo, base: string, commit: string): Promise<Site> {
  const { pid, started } = thisProcess();
  const id = crypto.randomUUID().slice(0, 8);
  const gitDir = coppiceDir(repo, "sites", [pid, encodeURIComponent(started), id].join("_"));
  const path = join(temporaryFolder(), PREFIX + id, repo.slug);
  try {
    // A repo in the reftable format keeps each worktree's HEAD in there.
    mkdirSync(join(gitDir, "reftable"), { recursive: true });
    writeFileSync(join(gitDir, "place"), path);
    mkdirSync(dirname(path), { mode: 0o700 });
    mkdirSync(path);
    writeFileSync(join(gitDir, "commondir"), `${repo.commonDir}\n`);
    writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);
    writeFileSync(join(path, ".git"), `gitdir: ${gitDir}\n`);
    shareFilterKeys(repo, gitDir);
    const [wanted, own] = await Promise.all([
      readGitConfigEntries(checkoutOf(repo, base) ?? repo.root).then((entries) => new Map(entries)),
      readGitConfigEntries(path).then((entries) => new Map(entries)),
    ]);
    const lacking = [...wanted].filter(([key, value]) => own.get(key) !== value && !OF_ONE_CHECKOUT.test(key));
    const env = settingsAsEnvironment([...lacking, ...QUIET]);
    await git(path, ["update-ref", "--no-deref", "HEAD", commit], { env });
    await checkOut(repo, { path, gitDir }, wanted, env);
    const adopt = (tree: ProcessTree): void => appendFileSync(join(gitDir, "trees"), `${JSON.stringify(tree)}\n`);
    return { path, gitDir, env, adopt, [Symbol.asyncDispose]: () => clearSite(gitDir) };
  } catch (error) {
    await clearSite(gitDir);
    throw error;
  }
}

/** Removes what killed landings left, and ends their checks. */
export async function clearSites(repo: Repo): Promise<void> {
  for (const name of listFolder(coppiceDir(repo, "sites"))) {
    const [pid, started = ""] = name.split("_");
    if (!isAlive({ pid: Number(pid), started: decodeURIComponent(started) }))
      await clearSite(coppiceDir(repo, "sites", name));
  }
}

async function clearSite(gitDir: string): Promise<void> {
  for (const line of readRaw(join(gitDir, "trees"))?.match(/^\{.*\}$/gm) ?? []) await endProcessTree(JSON.parse(line));
  const folder = dirname(readRaw(join(gitDir, "place")) ?? "");
  if (basename(folder) === PREFIX + gitDir.split("_").at(-1)) removeTree(folder);
  removeTree(gitDir);
}

function temporaryFolder(): string {
  const folder = realPath(tmpdir());
  return folder.includes("/.") ? realPath("/tmp") : folder;
}
