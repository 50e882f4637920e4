import { isAncestor, resolveCommit } from "../git/git.ts";
import { defaultBranch, localBranch, type Refs, upstreamOf } from "../git/refs.ts";
import { splitRemoteName } from "../git/remotes.ts";
import type { Repo } from "../git/repo.ts";

/** A commit with the name that people know it by, and its full name if it is a branch. */
export type Tip = { name: string; commit: string; ref?: string };

/** The plain name of the branch that a task lands on; null when its base is a tag or a commit. */
export function baseBranch(repo: Repo, refs: Refs, base: string | null): string | null {
  const name = base ?? defaultBranch(repo, refs);
  if (name === null || localBranch(refs, name) || upstreamOf(refs, name)) return name;
  return refs.has(`refs/remotes/${name}`) ? splitRemoteName(refs.remotes, name).branch : null;
}

/** The local and the remote side of a base, the one it names first, and on a host the person's own. Work that is in any has landed. */
export async function baseTips(repo: Repo, refs: Refs, base: string | null): Promise<Tip[]> {
  const branch = baseBranch(repo, refs, base);
  const home = refs.home.get(branch ?? base ?? "");
  if (branch === null && home) return [home];
  if (branch === null) {
    const commit = base && (await resolveCommit(repo.root, base));
    return commit ? [{ name: base, commit }] : [];
  }
  const local = localBranch(refs, branch);
  const sides =
    base === null || base === branch ? [local, upstreamOf(refs, branch)] : [refs.get(`refs/remotes/${base}`), local];
  const known = sides.filter((side) => side !== undefined);
  return home && !known.some(({ commit }) => commit === home.commit) ? [...known, home] : known;
}

/** Where new work starts: the local branch when it contains its upstream, else the upstream. */
export async function freshestTip(repo: Repo, refs: Refs, branch: string): Promise<Tip | undefined> {
  const local = localBranch(refs, branch);
  const upstream = upstreamOf(refs, branch);
  if (!local || !upstream) return local ?? upstream;
  return (await isAncestor(repo.root, upstream.commit, local.commit)) ? local : upstream;
}

/** The remote branch behind a base, such as `origin/main`. */
export function baseUpstream(repo: Repo, refs: Refs, base: string | null): string | undefined {
  const branch = baseBranch(repo, refs, base);
  if (branch === null) return undefined;
  return base === null || base === branch ? upstreamOf(refs, branch)?.name : base;
}
