// A squash or a rebase lands a task's work under other commit ids, and git does not know that it is in. If the task
// then goes on, a plain merge would count the old work again: it conflicts with itself, and its deletions are lost.

import { git, isAncestor } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { SCRATCH_IDENTITY } from "../../git/snapshot.ts";
import type { Environment } from "../../platform/process.ts";
import { store } from "../../platform/store/store.ts";

/** The newest commit of `tip` that is in `base` in that way. Null when there is none, or `tip` has merged it back. */
export async function findLandedHead(repo: Repo, tip: string, base: string): Promise<string | null> {
  const landings = store()
    .query<{ head: string; merged: string }, [string]>("SELECT head, merged FROM landings WHERE repo = ?")
    .all(repo.root);
  if (landings.length === 0) return null;
  const byHead = Map.groupBy(landings, ({ head }) => head);
  for (const commit of (await git(repo.root, ["rev-list", "--topo-order", `${base}..${tip}`, "--"])).split("\n")) {
    for (const { merged } of byHead.get(commit) ?? []) {
      if (await isAncestor(repo.root, merged, base)) return (await isAncestor(repo.root, merged, tip)) ? null : commit;
    }
  }
  return null;
}

/** What to merge with in place of `base`: the same files, with the landed head as a parent. `env` may be a scratch. */
export async function baseToMerge(repo: Repo, base: string, landed: string | null, env?: Environment): Promise<string> {
  if (landed === null) return base;
  const identity = env ? SCRATCH_IDENTITY : [];
  const message = `Record that ${landed.slice(0, 7)} has landed`;
  const args = ["commit-tree", "--no-gpg-sign", "-m", message, "-p", base, "-p", landed, `${base}^{tree}`];
  return await git(repo.root, [...identity, ...args], { env });
}
