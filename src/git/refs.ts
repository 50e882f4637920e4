import { git } from "./git.ts";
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

/** Every local and remote branch, by full name. One git call serves a whole command. */
export type Refs = Map<string, Ref>;

export async function readRefs(repo: Repo): Promise<Refs> {
  const format = "%(refname) %(objectname) %(committerdate:iso-strict) %(symref) %(upstream)";
  const output = await git(repo.root, ["for-each-ref", `--format=${format}`, "refs/heads", "refs/remotes"]);
  const refs: Refs = new Map();
  for (const line of output.split("\n")) {
    const [full, commit = "", committedAt = "", target = "", upstream = ""] = line.split(" ");
    if (full) refs.set(full, { name: shortName(full), ref: full, commit, committedAt, target, upstream });
  }
  return refs;
}

export function localBranch(refs: Refs, name: string | null): Ref | undefined {
  return name === null ? undefined : refs.get(`refs/heads/${name}`);
}

/** A local branch's upstream, or else its namesake on origin. */
export function upstreamOf(refs: Refs, name: string): Ref | undefined {
  const configured = localBranch(refs, name)?.upstream;
  return refs.get(configured?.startsWith("refs/remotes/") ? configured : `refs/remotes/origin/${name}`);
}

/** `origin/feat/x` is the branch `feat/x` of the remote `origin`. */
export function splitRemoteName(name: string): { remote: string; branch: string } {
  const slash = name.indexOf("/");
  return { remote: name.slice(0, slash), branch: name.slice(slash + 1) };
}

/** The default branch's plain name, learnt without the network. Null in a repo with no commit. */
export function defaultBranch(repo: Repo, refs: Refs): string | null {
  const remoteHead = refs.get("refs/remotes/origin/HEAD")?.target;
  const candidates = [
    remoteHead && splitRemoteName(shortName(remoteHead)).branch,
    repo.bare && checkedOutBranch(repo.commonDir),
    "main",
    "master",
    "trunk",
    checkedOutBranch(repo.commonDir),
  ];
  return (
    candidates.find((name): name is string => !!name && !!(localBranch(refs, name) ?? upstreamOf(refs, name))) ?? null
  );
}

function shortName(full: string): string {
  return full.replace(/^refs\/(heads|remotes)\//, "");
}
