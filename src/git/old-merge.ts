// The trial merge of a git older than 2.38, which can merge only in a checkout.
// An empty folder and a spare index stand in for one.

import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { settingsAsEnvironment } from "./environment.ts";
import { git, gitError, readGitConfig, splitNul, tryGit } from "./git.ts";

const PLAIN_CHECKOUT: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", ""],
  ["core.sparseCheckout", "false"],
  ["core.splitIndex", "false"],
  ["core.safecrlf", "false"],
  ["submodule.recurse", "false"],
];

/** Git writes only the files that the merge changes. */
export async function mergeInFolder(
  root: string,
  [ours, theirs]: [string, string],
  objects: Environment,
): Promise<{ tree: string; conflicts: string[] }> {
  using scratch = scratchFolder();
  const folder = join(scratch.path, "tree");
  mkdirSync(folder);
  const env = {
    ...objects,
    ...settingsAsEnvironment([...PLAIN_CHECKOUT, ...(await withoutFilters(root))]),
    GIT_WORK_TREE: folder,
    GIT_INDEX_FILE: join(scratch.path, "index"),
  };
  await git(root, ["read-tree", ours], { env });
  const args = ["merge-recursive", "--", ours, theirs];
  const result = await tryGit(root, args, { env });
  if (result.code > 1) throw gitError(args, result);
  const unmerged = result.code === 0 ? [] : splitNul(await git(root, ["ls-files", "--unmerged", "-z"], { env }));
  const conflicts = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)))].sort();
  if (conflicts.length > 0) {
    const over = (paths: string[]) => ({ env, input: paths.map((path) => `${path}\0`).join("") });
    // Git has not written a file that stays as it is on our side.
    await tryGit(root, ["checkout-index", "--quiet", "--stage=2", "-z", "--stdin"], over(conflicts));
    await git(root, ["update-index", "--force-remove", "-z", "--stdin"], over(conflicts));
    const files = conflicts.filter(
      (path) => lstatSync(join(folder, path), { throwIfNoEntry: false })?.isDirectory() === false,
    );
    await git(root, ["update-index", "--add", "--replace", "-z", "--stdin"], over(files));
  }
  return { tree: await git(root, ["write-tree"], { env }), conflicts };
}

/** A filter may fetch what it writes, or put a secret on the disk as plain text. */
async function withoutFilters(root: string): Promise<[string, string][]> {
  const keys = [...(await readGitConfig(root)).keys()];
  return keys.filter((key) => /^filter\..+\.(smudge|clean|process|required)$/.test(key)).map((key) => [key, ""]);
}
