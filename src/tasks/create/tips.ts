// Which side of a branch a new task starts from, in clones where the usual answer is wrong.

import { isAncestor } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { operationHolding } from "../../git/operation.ts";
import { lacksFiles } from "../../git/partial.ts";
import { localBranch, type Refs, readRefs, upstreamOf } from "../../git/refs.ts";
import { checkoutOf, type Repo } from "../../git/repo.ts";
import { freshestTip, type Tip } from "../base.ts";

/** The freshest side, unless a partial clone cannot get its files now. */
export async function defaultTip(
  repo: Repo,
  refs: Refs,
  branch: string,
  isOffline: boolean,
  remarks: string[],
): Promise<Tip | undefined> {
  const [tip, local] = [await freshestTip(repo, refs, branch), localBranch(refs, branch)];
  if (!isOffline || !tip || !local || tip === local) return tip;
  if (!(await lacksFiles(repo, refs.remotes.config, tip.commit))) return tip;
  remarks.push(`This partial clone lacks files of ${tip.name}, so the task starts at ${branch}.`);
  return local;
}

/** A bare clone's branches are copies that no fetch updates. The remote side of one that is merely out of date. */
export async function aheadOfCopy(repo: Repo, refs: Refs, branch: string): Promise<Tip | undefined> {
  const [local, upstream] = [localBranch(refs, branch), upstreamOf(refs, branch)];
  if (!repo.bare || !local || !upstream || local.commit === upstream.commit) return undefined;
  if (checkoutOf(repo, branch) || operationHolding(repo, branch)) return undefined;
  return (await isAncestor(repo.root, local.commit, upstream.commit)) ? upstream : undefined;
}

/** Fast-forwards such a copy, as a fetch would have. */
export async function catchUpCopy(repo: Repo, refs: Refs, branch: string): Promise<Refs> {
  const [local, ahead] = [localBranch(refs, branch), await aheadOfCopy(repo, refs, branch)];
  if (!local || !ahead) return refs;
  await lockingGit(repo, ["update-ref", "-m", "wt new", local.ref, ahead.commit, local.commit], { refs: [local.ref] });
  return readRefs(repo);
}
