import { git, gitReason, resolveCommit, tryGitRemote } from "../../git/git.ts";
import { defaultBranch, localBranch, type Refs, readRefs, splitRemoteName } from "../../git/refs.ts";
import { checkedOutBranch, checkoutOf, locate, type Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { baseUpstream, fetchBranch, freshestTip } from "../base.ts";
import { findTask } from "../task.ts";

export type StartRequest = {
  /** Any name of a commit, or of a task; `HEAD` is that of the checkout in `from`. By default, the default branch. */
  base?: string;
  /** Work on this branch, local or remote, instead of a new one. */
  existingBranch?: string;
  pullRequest?: number;
  /** Start the new branch at this commit rather than at its base. */
  startAt?: string;
  fetch: boolean;
};

export type StartPoint = {
  branch: string;
  /** The branch is made now. */
  isNew: boolean;
  /** The remote branch that a new one follows. */
  track: string | null;
  commit: string;
  base: string;
  /** Where `commit` leaves the base; null when they share no history. */
  fork: string | null;
  refs: Refs;
  remarks: string[];
};

/** Decides the branch and commit of a new task. `from` is the caller's checkout. */
export async function findStartPoint(
  repo: Repo,
  from: string,
  branch: string,
  request: StartRequest,
): Promise<StartPoint> {
  let refs = await readRefs(repo);
  const remarks: string[] = [];
  const base = await nameBase(repo, from, refs, request.base);
  const upstream = request.fetch ? baseUpstream(repo, refs, base) : undefined;
  if (upstream) remarks.push(...(await fetchBranch(repo, upstream)));
  const pull = request.pullRequest === undefined ? null : await fetchPullRequest(repo, request.pullRequest, base);
  const existing = pull?.branch ?? request.existingBranch;
  const fetchesBranch =
    existing !== undefined && (pull || (request.fetch && !localBranch(refs, existing) && refs.size > 0));
  if (fetchesBranch) await fetchBranch(repo, refs.has(`refs/remotes/${existing}`) ? existing : `origin/${existing}`);
  if (upstream || fetchesBranch) refs = await readRefs(repo);

  const tip = request.base === undefined ? await freshestTip(repo, refs, base) : localBranch(refs, base);
  const baseCommit = tip?.commit ?? (await resolveCommit(from, base)) ?? (await freshestTip(repo, refs, base))?.commit;
  if (!baseCommit) throw unknownRef(`There is no base "${base}".`, base, refs);

  const startingAt = async (place: Pick<StartPoint, "branch" | "isNew" | "track" | "commit">): Promise<StartPoint> => {
    const fork =
      place.commit === baseCommit
        ? baseCommit
        : await git(repo.root, ["merge-base", baseCommit, place.commit]).catch(() => null);
    return { ...place, base, fork, refs, remarks };
  };
  if (existing !== undefined) return startingAt(adoptBranch(repo, refs, existing));
  if (localBranch(refs, branch)) {
    throw failed(
      "branch-exists",
      `The branch ${branch} exists already.`,
      `Choose another name, or work on it with --branch ${branch}`,
    );
  }
  return startingAt({ branch, isNew: true, track: null, commit: pull?.commit ?? request.startAt ?? baseCommit });
}

/** A name such as `HEAD~2` moves with the caller, so its commit is recorded instead. */
async function nameBase(repo: Repo, from: string, refs: Refs, requested: string | undefined): Promise<string> {
  const named = requested ?? defaultBranch(repo, refs) ?? "HEAD";
  const stacked = requested === undefined || localBranch(refs, named) ? null : findTask(repo, named)?.branch;
  if (stacked && !(await resolveCommit(from, named))) return stacked;
  if (!/^(HEAD|@)$|^HEAD[~^@]|^@|_HEAD$/.test(named)) return named.replace(/^refs\/(heads|remotes)\//, "");
  const commit = await resolveCommit(from, named);
  if (commit) return (/^(HEAD|@)$/.test(named) && checkedOutBranch(locate(from)?.gitDir ?? repo.commonDir)) || commit;
  if (refs.size > 0) return named;
  throw failed("no-commit", `${repo.root} has no commit yet.`, 'Commit first: git commit --allow-empty -m "Start"');
}

function adoptBranch(repo: Repo, refs: Refs, name: string): Pick<StartPoint, "branch" | "isNew" | "track" | "commit"> {
  const remote = refs.get(`refs/remotes/${name}`) ?? refs.get(`refs/remotes/origin/${name}`);
  const branch = remote && !localBranch(refs, name) ? splitRemoteName(remote.name).branch : name;
  const local = localBranch(refs, branch);
  const holder = checkoutOf(repo, branch);
  if (holder)
    throw failed(
      "branch-in-use",
      `${branch} is checked out in ${holder}.`,
      `Work there, or start from it with --base ${branch}`,
    );
  if (local) return { branch, isNew: false, track: null, commit: local.commit };
  if (remote) return { branch, isNew: true, track: remote.name, commit: remote.commit };
  throw unknownRef(`There is no branch "${name}".`, name, refs);
}

/** With git alone: a pull request's head is a ref on the remote, and its branch is the one at the same commit. */
async function fetchPullRequest(
  repo: Repo,
  number: number,
  base: string,
): Promise<{ commit: string; branch?: string }> {
  const head = `refs/pull/${number}/head`;
  const listing = await tryGitRemote(repo.root, ["ls-remote", "origin", head, "refs/heads/*"], 30_000);
  const lines = listing.stdout.split("\n").map((line) => line.split("\t"));
  const commit = lines.find(([, name]) => name === head)?.[0];
  const fetched = commit
    ? await tryGitRemote(repo.root, ["fetch", "--quiet", "--no-tags", "origin", head], 300_000)
    : listing;
  if (fetched.code !== 0) {
    throw failed(
      "fetch-failed",
      `Could not fetch pull request ${number}: ${gitReason(fetched.stderr)}`,
      "Check the remote origin and the network.",
    );
  }
  if (!commit) throw failed("no-pull-request", `origin has no pull request ${number}.`, "Check the number.");
  const branches = lines.flatMap(([id, name = ""]) =>
    id === commit && name !== head ? [name.replace("refs/heads/", "")] : [],
  );
  return { commit, branch: branches.length === 1 && branches[0] !== base ? branches[0] : undefined };
}

function unknownRef(message: string, name: string, refs: Refs): Error {
  const names = [...refs.values()].map((ref) => ref.name);
  return failed("no-ref", message, didYouMean(name, names, "See the branches with: git branch --all"));
}
