// A commit that a checkpoint rests on may leave its branch, by an amend, a rebase or an undo. A ref keeps it from
// `git gc` for as long as the checkpoints are there. Only commits are pinned, never what is uncommitted.

import { join } from "node:path";
import { git } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import { newId } from "../../model/ids.ts";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { type Checkpoint, type CheckpointSite, checkpointsPath, readContent } from "./store.ts";

const PINS = "refs/coppice/checkpoints/";
const NAMES_COMMITS = /(_HEAD|\/(onto|orig-head))$/;

/** Those without which it cannot be restored. */
export function commitsOf(site: CheckpointSite, { head, tip, gitFiles }: Checkpoint): string[] {
  const named = gitFiles.flatMap(([name, { content }]) =>
    NAMES_COMMITS.test(name) ? (String(readContent(site, content)).match(/^[0-9a-f]{40,64}\b/gm) ?? []) : [],
  );
  return [...new Set([head, tip, ...named])].filter((commit) => commit !== null);
}

export async function pinCommits(site: CheckpointSite, commits: string[]): Promise<void> {
  const known = idIn(site.gitDir);
  const id = known ?? newId();
  if (!known) writeAtomic(checkpointsPath(site, "id"), id);
  const refs = commits.map((commit) => `${PINS}${id}/${commit}`);
  const input = commits.map((commit, index) => `update ${refs[index]} ${commit}\n`).join("");
  await lockingGit(site.repo, ["-c", "core.hooksPath=/dev/null", "update-ref", "--stdin"], { refs, input });
}

export async function pinnedCommits(site: CheckpointSite): Promise<string[]> {
  const output = await git(site.path, ["for-each-ref", "--format=%(objectname)", `${PINS}${idIn(site.gitDir)}/`]);
  return output.split("\n").filter(Boolean);
}

/** The refs whose checkpoints have gone: with their task's kept work, or with a worktree that git removed. */
export async function strayPins(repo: Repo): Promise<string[]> {
  const refs = (await git(repo.root, ["for-each-ref", "--format=%(refname)", PINS])).split("\n").filter(Boolean);
  if (refs.length === 0) return [];
  const idsUnder = (folder: string, below = ""): (string | null)[] =>
    listFolder(folder).map((name) => idIn(join(folder, name, below)));
  const [live, kept] = [join(repo.commonDir, "worktrees"), coppiceDir(repo, "kept")];
  // A git folder may be on its way from one of these places to the other.
  const held = new Set([...idsUnder(live), ...idsUnder(kept, "git"), ...idsUnder(live)]);
  return refs.filter((ref) => !held.has(ref.slice(PINS.length, ref.lastIndexOf("/"))));
}

function idIn(gitDir: string): string | null {
  return readRaw(checkpointsPath({ gitDir }, "id")) || null;
}
