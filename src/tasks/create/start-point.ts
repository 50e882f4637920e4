import { gitReason, mergeBase, resolveCommit, tryGitRemote } from "../../git/git.ts";
import { branchInTheWay, defaultBranch, localBranch, type Refs, readRefs, remoteBranch } from "../../git/refs.ts";
import type { RemoteBranch } from "../../git/remotes.ts";
import { splitRemoteName } from "../../git/remotes.ts";
import { checkedOutBranch, checkoutOf, locate, mainCheckout, type Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { baseBranch, baseUpstream, freshestTip } from "../base.ts";
import { deepenToMeet, FIRST_FETCH_MS, fetchBase, fetchBranch, fetchDefault, guessRemarks } from "../fetch.ts";
import { findTask } from "../task.ts";
import { aheadOfCopy, catchUpCopy, defaultTip } from "./tips.ts";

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
  track: RemoteBranch | null;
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
  const { base, remarks, ...found } = await findBase(repo, from, request);
  let { refs } = found;
  const tip =
    request.base === undefined
      ? await defaultTip(repo, refs, base, found.isOffline === true, remarks)
      : ((await aheadOfCopy(repo, refs, base)) ?? localBranch(refs, base));
  const baseCommit = tip?.commit ?? (await resolveCommit(from, base)) ?? (await freshestTip(repo, refs, base))?.commit;
  if (!baseCommit) throw unknownRef(`There is no base "${base}".`, base, refs, found.failure);

  const pull = request.pullRequest === undefined ? null : await fetchPullRequest(repo, refs, request.pullRequest, base);
  const existing = pull?.branch ?? request.existingBranch;
  let failure: string | null = null;
  if (existing !== undefined && (pull || (request.fetch && !localBranch(refs, existing)))) {
    failure = await fetchNamed(repo, refs, existing);
    refs = await readRefs(repo);
  } else if (existing !== undefined && request.fetch && repo.bare) {
    remarks.push(...((await fetchBase(repo, refs, existing)) ?? []));
    refs = await readRefs(repo);
  }
  if (existing !== undefined) refs = await catchUpCopy(repo, refs, existing);

  const startingAt = async (place: Pick<StartPoint, "branch" | "isNew" | "track" | "commit">): Promise<StartPoint> => {
    const clash = place.isNew && branchInTheWay(refs, place.branch);
    if (clash) {
      const cause = `Git cannot make the branch ${place.branch} while there is a branch ${clash}.`;
      throw failed("branch-exists", cause, `Rename that one: git branch -m ${shellQuote(clash)} <name>`);
    }
    const fork =
      place.commit === baseCommit
        ? baseCommit
        : ((await mergeBase(repo.root, baseCommit, place.commit)) ??
          (request.fetch ? await deepenToMeet(repo, refs, base, [baseCommit, place.commit]) : null));
    return { ...place, base, fork, refs, remarks };
  };
  if (existing !== undefined) return startingAt(adoptBranch(repo, refs, existing, failure));
  if (localBranch(refs, branch)) {
    throw failed(
      "branch-exists",
      `The branch ${branch} exists already.`,
      `Choose another name, or work on it with --branch ${shellQuote(branch)}`,
    );
  }
  return startingAt({ branch, isNew: true, track: null, commit: pull?.commit ?? request.startAt ?? baseCommit });
}

/** Where a task with no base of its own would start, as far as is known without a fetch. */
export async function defaultCommit(repo: Repo): Promise<string> {
  const from = mainCheckout(repo);
  const { base, refs } = await findBase(repo, from, { fetch: false });
  const commit = (await defaultTip(repo, refs, base, true, []))?.commit ?? (await resolveCommit(from, base));
  if (!commit) throw unknownRef(`There is no base "${base}".`, base, refs);
  return commit;
}

/** `failure` is why a base that is not here could not be fetched. */
type Base = { base: string; refs: Refs; remarks: string[]; failure?: string | null; isOffline?: boolean };

export async function findBase(repo: Repo, from: string, request: StartRequest): Promise<Base> {
  const before = await readRefs(repo);
  if (request.base === undefined) {
    const { refs, remarks, isOffline } = request.fetch
      ? await fetchDefault(repo, before)
      : { refs: before, remarks: [], isOffline: true };
    const base = await nameBase(repo, from, refs, undefined);
    return { base, refs, isOffline, remarks: [...remarks, ...guessRemarks(repo, refs)] };
  }
  const named = await nameBase(repo, from, before, request.base);
  const isHere = baseBranch(repo, before, named) !== null || (await resolveCommit(from, named)) !== null;
  const remarks = request.fetch && isHere ? await fetchBase(repo, before, named) : null;
  if (isHere) return { base: named, refs: remarks ? await readRefs(repo) : before, remarks: remarks ?? [] };
  const failure = request.fetch ? await fetchNamed(repo, before, named) : null;
  const refs = await readRefs(repo);
  const base = baseBranch(repo, refs, named) === null ? (remoteBranch(refs, named)?.name ?? named) : named;
  return { base, refs, remarks: [], failure };
}

/** Fetches a branch given with its remote or without, from the first remote that has it. Returns why it could not. */
async function fetchNamed(repo: Repo, refs: Refs, name: string): Promise<string | null> {
  const known = remoteBranch(refs, name);
  if (known) return fetchBranch(repo, refs, known.name);
  const { names, main } = refs.remotes;
  const remotes = main === null ? [] : [...new Set([main, ...names])];
  const isQualified = names.some((remote) => name.startsWith(`${remote}/`));
  let first: string | null = null;
  for (const candidate of [...(isQualified ? [name] : []), ...remotes.map((remote) => `${remote}/${name}`)]) {
    const failure = await fetchBranch(repo, refs, candidate, FIRST_FETCH_MS);
    if (failure === null) return null;
    first ??= failure;
  }
  return first;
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

function adoptBranch(
  repo: Repo,
  refs: Refs,
  name: string,
  failure: string | null,
): Pick<StartPoint, "branch" | "isNew" | "track" | "commit"> {
  const remote = remoteBranch(refs, name);
  const track = remote ? splitRemoteName(refs.remotes, remote.name) : null;
  const branch = track && !localBranch(refs, name) ? track.branch : name;
  const local = localBranch(refs, branch);
  const holder = checkoutOf(repo, branch);
  if (holder)
    throw failed(
      "branch-in-use",
      `${branch} is checked out in ${holder}.`,
      `Work there, or start from it with --base ${shellQuote(branch)}`,
    );
  if (local) return { branch, isNew: false, track: null, commit: local.commit };
  if (remote) return { branch, isNew: true, track, commit: remote.commit };
  throw unknownRef(`There is no branch "${name}".`, name, refs, failure);
}

/** In a fork a pull request is on the remote that the base follows, so that is asked next. */
async function fetchPullRequest(repo: Repo, refs: Refs, number: number, base: string): Promise<Pull> {
  const upstream = baseUpstream(repo, refs, base);
  const { main, names } = refs.remotes;
  const candidates = [main, upstream && splitRemoteName(refs.remotes, upstream).remote, "upstream"];
  const remotes = [...new Set(candidates.flatMap((name) => (name && names.includes(name) ? name : [])))];
  if (remotes.length === 0)
    throw failed(
      "fetch-failed",
      `Could not fetch pull request ${number}: there is no remote.`,
      "Add one: git remote add",
    );
  for (const remote of remotes) {
    const pull = await fetchPullFrom(repo, remote, number, base);
    if (pull) return pull;
  }
  throw failed("no-pull-request", `${remotes.join(" or ")} has no pull request ${number}.`, "Check the number.");
}

/** `branch` has its remote's name in front. */
type Pull = { commit: string; branch?: string };

/** With git alone: a pull request's head is a ref on the remote, and its branch is the one at the same commit. */
async function fetchPullFrom(repo: Repo, remote: string, number: number, base: string): Promise<Pull | null> {
  const head = `refs/pull/${number}/head`;
  const listing = await tryGitRemote(repo.root, ["ls-remote", "--", remote, head, "refs/heads/*"], 30_000);
  const lines = listing.stdout.split("\n").map((line) => line.split("\t"));
  const commit = lines.find(([, name]) => name === head)?.[0];
  const fetched = commit
    ? await tryGitRemote(repo.root, ["fetch", "--quiet", "--no-tags", "--", remote, head], 300_000)
    : listing;
  if (fetched.code !== 0) {
    throw failed(
      "fetch-failed",
      `Could not fetch pull request ${number}: ${gitReason(fetched.stderr)}`,
      `Check the remote ${remote} and the network.`,
    );
  }
  if (!commit) return null;
  const branches = lines.flatMap(([id, name = ""]) =>
    id === commit && name !== head ? [name.replace("refs/heads/", "")] : [],
  );
  return { commit, branch: branches.length === 1 && branches[0] !== base ? `${remote}/${branches[0]}` : undefined };
}

function unknownRef(message: string, name: string, refs: Refs, failure?: string | null): Error {
  const names = [...refs.values()].map((ref) => ref.name);
  const cause = failure ? `${message} Fetching it failed: ${failure}` : message;
  return failed("no-ref", cause, didYouMean(name, names, "See the branches with: git branch --all"));
}
