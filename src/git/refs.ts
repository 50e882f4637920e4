import { git } from "./git.ts";
import type { Remotes } from "./remotes.ts";
import { followedBy, readRemotes, splitRemoteName } from "./remotes.ts";
import { checkedOutBranch, type Repo } from "./repo.ts";

export type Ref = {
  /** As people write it: `main`, `origin/main`. */
  name: string;
  /** Its full name. */
  ref: string;
  commit: string;
  committedAt: string;
  /** The full name of what a symbolic ref points at, and of a branch's upstream; "" for none. */
  target: string;
  upstream: string;
};

/** Every local and remote branch, by full name, and the remotes. One reading serves a whole command. */
export type Refs = Map<string, Ref> & { remotes: Remotes; home: Map<string, Ref> };

/** On a host: where each base was on the person's own machine when that last said. `home` has them by branch. */
export const HOME_REFS = "refs/coppice/home/";

const USUAL_DEFAULTS = ["main", "master", "trunk"];

export async function readRefs(repo: Repo): Promise<Refs> {
  const format = "%(refname) %(objectname) %(committerdate:iso-strict) %(symref) %(upstream)";
  const [output, remotes] = await Promise.all([
    git(repo.root, ["for-each-ref", `--format=${format}`, "refs/heads", "refs/remotes", HOME_REFS]),
    readRemotes(repo),
  ]);
  const refs: Refs = Object.assign(new Map<string, Ref>(), { remotes, home: new Map<string, Ref>() });
  for (const line of output.split("\n")) {
    const [full, commit = "", committedAt = "", target = "", upstream = ""] = line.split(" ");
    if (!full) continue;
    const ref = { name: shortName(full), ref: full, commit, committedAt, target, upstream };
    if (full.startsWith(HOME_REFS)) refs.home.set(full.slice(HOME_REFS.length), ref);
    else refs.set(full, ref);
  }
  return refs;
}

export function localBranch(refs: Refs, name: string | null): Ref | undefined {
  return name === null ? undefined : refs.get(`refs/heads/${name}`);
}

/** A local branch's upstream, or else its namesake on the main remote. */
export function upstreamOf(refs: Refs, name: string): Ref | undefined {
  const configured = localBranch(refs, name)?.upstream;
  if (configured?.startsWith("refs/remotes/")) return refs.get(configured);
  return refs.get(`refs/remotes/${followedBy(refs.remotes, name) ?? `${refs.remotes.main}/${name}`}`);
}

/** The remote branch that a name stands for: as it is written, on the main remote, or on the only other that has it. */
export function remoteBranch(refs: Refs, name: string): Ref | undefined {
  const on = (remote: string | null): Ref | undefined => refs.get(`refs/remotes/${remote}/${name}`);
  const others = refs.remotes.names.flatMap((remote) => on(remote) ?? []);
  return refs.get(`refs/remotes/${name}`) ?? on(refs.remotes.main) ?? (others.length === 1 ? others[0] : undefined);
}

/** Git cannot have both `wt` and `wt/fix`: the branch that keeps one of this name from being made. */
export function branchInTheWay(refs: Refs, name: string): string | undefined {
  const wanted = `refs/heads/${name}`;
  return refs.values().find(({ ref }) => wanted.startsWith(`${ref}/`) || ref.startsWith(`${wanted}/`))?.name;
}

/** The main remote's default branch, as it was last recorded here. */
export function remoteDefault(refs: Refs): string | undefined {
  const target = refs.get(`refs/remotes/${refs.remotes.main}/HEAD`)?.target;
  return target ? splitRemoteName(refs.remotes, shortName(target)).branch : undefined;
}

/** The default branch's plain name, learnt without the network. Null in a repo with no commit. */
export function defaultBranch(repo: Repo, refs: Refs): string | null {
  const exists = (name: string | null | undefined): name is string =>
    !!name && !!(localBranch(refs, name) ?? upstreamOf(refs, name));
  const recorded = remoteDefault(refs);
  if (exists(recorded)) return recorded;
  const candidates = [
    repo.bare ? checkedOutBranch(repo.commonDir) : null,
    ...USUAL_DEFAULTS,
    refs.remotes.config.get("init.defaultbranch"),
  ];
  return candidates.find(exists) ?? [checkedOutBranch(repo.commonDir)].find(exists) ?? null;
}

/** A remote has not named it; or, with nothing fetched, it is merely what is checked out, of several branches. */
export function isDefaultGuessed(repo: Repo, refs: Refs): boolean {
  const name = defaultBranch(repo, refs);
  if (name === null || name === remoteDefault(refs)) return false;
  if (repo.bare && name === checkedOutBranch(repo.commonDir)) return false;
  if (refs.keys().some((ref) => ref.startsWith(`refs/remotes/${refs.remotes.main}/`))) return true;
  const isUsual = [...USUAL_DEFAULTS, refs.remotes.config.get("init.defaultbranch")].includes(name);
  return !isUsual && refs.values().some((other) => other.name !== name && !other.name.startsWith("wt/"));
}

function shortName(full: string): string {
  return full.replace(/^refs\/((heads|remotes)\/)?/, "");
}
