// The trial merge of a git that can merge only in a checkout. It gets a sparse one with a git folder of its own, where
// `git merge` runs the same engine as `merge-tree`, and writes only attributes and conflicting files.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { settingsAsEnvironment } from "./environment.ts";
import { git, gitError, readGitConfigEntries, splitNul, tryGit } from "./git.ts";
import { lendSubmodules, linkUnlisted } from "./links.ts";
import { SCRATCH_IDENTITY } from "./snapshot.ts";

const EMPTY_CHECKOUT: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", ""],
  ["core.sparseCheckout", "true"],
  ["core.sparseCheckoutCone", "false"],
  ["index.sparse", "false"],
  ["core.splitIndex", "false"],
  ["core.safecrlf", "false"],
  ["rerere.enabled", "false"],
  ["submodule.recurse", "false"],
];
const MERGE = [
  ...["merge", "--quiet", "--strategy=ort", "--no-ff", "--no-commit", "--allow-unrelated-histories"],
  ...["--no-autostash", "--no-verify-signatures"],
];

/** Both of `pair` are commit ids. It follows the `.gitattributes` of the first. A conflict's path is as git gives it. */
export async function mergeInFolder(
  root: string,
  [ours, theirs]: [string, string],
  given: Environment,
): Promise<{ tree: string; paths: string[] }> {
  const [commonDir, config] = await Promise.all([
    git(root, ["rev-parse", "--path-format=absolute", "--git-common-dir"]),
    readGitConfigEntries(root, { env: given }),
  ]);
  using scratch = scratchFolder();
  const [folder, gitDir] = [join(scratch.path, "tree"), join(scratch.path, "git")];
  mkdirSync(folder);
  mkdirSync(join(gitDir, "info"), { recursive: true });
  linkUnlisted({ commonDir }, { path: folder, gitDir }, ours);
  writeFileSync(join(gitDir, "info/sparse-checkout"), ".gitattributes\n");
  using _submodules = lendSubmodules({ commonDir }, gitDir);
  const env = {
    ...settingsAsEnvironment([...config.flatMap(carriedOver), ...EMPTY_CHECKOUT], given),
    GIT_DIR: gitDir,
    GIT_WORK_TREE: folder,
  };
  await git(folder, ["read-tree", "--reset", "-u", "HEAD"], { env });
  const result = await tryGit(folder, [...SCRATCH_IDENTITY, ...MERGE, theirs], { env });
  if (result.code === 0) return { tree: await git(folder, ["write-tree", "--missing-ok"], { env }), paths: [] };
  const merged = await tryGit(folder, ["rev-parse", "--quiet", "--verify", "AUTO_MERGE"], { env });
  if (result.code !== 1 || merged.code !== 0) throw gitError(MERGE, result);
  const unmerged = splitNul(await git(folder, ["ls-files", "--unmerged", "-z"], { env }));
  return { tree: merged.stdout.trim(), paths: unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)) };
}

/**
 * A conditional include does not reach the new git folder, so what bears on merging is passed on.
 * A filter is turned off: it may fetch what it writes, or put a secret on the disk as plain text.
 */
function carriedOver([key, value]: [string, string]): [string, string][] {
  if (/^filter\..+\.(smudge|clean|process|required)$/.test(key)) return [[key, ""]];
  return /^(merge\.|diff\.rename|core\.attributesfile$)/.test(key) ? [[key, value]] : [];
}
