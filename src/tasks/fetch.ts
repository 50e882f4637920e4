// What tasks ask of a remote: its branches, and which of them is the default.

import { rmSync, writeFileSync } from "node:fs";
import { FETCH, gitReason, isAncestor, mergeBase, tryGit, tryGitRemote } from "../git/git.ts";
import { isShallow } from "../git/partial.ts";
import { defaultBranch, isDefaultGuessed, type Refs, readRefs, remoteDefault } from "../git/refs.ts";
import { followedBy, splitRemoteName } from "../git/remotes.ts";
import { coppiceDir, type Repo } from "../git/repo.ts";
import { readNote } from "../platform/files.ts";
import { acquireLock, tryLock } from "../platform/lock.ts";
import { fileNameFor } from "../platform/paths.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { baseBranch, baseUpstream } from "./base.ts";
import { lockWorktrees } from "./journal.ts";

/** For a branch that the command cannot do without, and that may bring much history with it. */
export const FIRST_FETCH_MS = 120_000;

/** Refreshes one remote branch, by default within a few seconds. Returns git's reason when it could not. */
export async function fetchBranch(repo: Repo, refs: Refs, name: string, timeoutMs?: number): Promise<string | null> {
  const lockPath = coppiceDir(repo, "locks", `fetch-${fileNameFor(name)}`);
  const outcomePath = `${lockPath}.outcome`;
  using lock = tryLock(lockPath);
  using _awaited = lock ? null : await acquireLock(lockPath);
  // Another command was fetching the same branch. Unless it was killed, its result serves this one too.
  const shared = lock ? null : readNote<{ failure: string | null }>(outcomePath);
  if (shared) return shared.failure;
  rmSync(outcomePath, { force: true });
  // A fetch reads the HEAD of every worktree.
  using _worktrees = await lockWorktrees(repo);
  const { remote, branch } = splitRemoteName(refs.remotes, name);
  const refspec = `+refs/heads/${branch}:refs/remotes/${name}`;
  const { code, stderr } = await tryGitRemote(repo.root, [...FETCH, "--", remote, refspec], timeoutMs);
  const failure = code === 0 ? null : gitReason(stderr);
  writeFileSync(outcomePath, JSON.stringify({ failure }));
  return failure;
}

/** Refreshes the remote side of a base. Returns a remark when it could not; null when the base has no such side. */
export async function fetchBase(repo: Repo, refs: Refs, base: string | null): Promise<string[] | null> {
  const known = baseUpstream(repo, refs, base);
  const name = known ?? untrackedSide(refs, baseBranch(repo, refs, base));
  if (!name) return null;
  const failure = await fetchBranch(repo, refs, name);
  // A branch that was never fetched may well be local only.
  if (!failure || (!known && base !== defaultBranch(repo, refs))) return [];
  if (!failure.includes("find remote ref"))
    return [`Could not fetch ${name}, so what is here was used (offline?): ${failure}`];
  const { remote, branch } = splitRemoteName(refs.remotes, name);
  const successor = await askDefault(repo, remote, 2000);
  const advice = successor
    ? ` Its default branch is ${successor}; a task moves there with: wt set <task> --base ${shellQuote(`${remote}/${successor}`)}`
    : "";
  return [`${remote} has no branch ${branch} any more, so what is here was used.${advice}`];
}

/** Refreshes the default branch, and meanwhile asks the remote which one that is. */
export async function fetchDefault(
  repo: Repo,
  before: Refs,
): Promise<{ refs: Refs; remarks: string[]; isOffline: boolean }> {
  const remote = before.remotes.main;
  if (remote === null) return { refs: before, remarks: [], isOffline: false };
  const [recorded, assumed] = [remoteDefault(before), defaultBranch(repo, before)];
  const [remarks, actual] = await Promise.all([
    fetchBase(repo, before, assumed),
    // A server sends all its refs for this, so a mere check is not waited for long.
    askDefault(repo, remote, recorded ? 2000 : 5000),
  ]);
  const ending = async (said: string[]) => ({
    refs: await readRefs(repo),
    remarks: said,
    isOffline: !actual && said.length > 0,
  });
  if (!actual || actual === recorded) return ending(remarks ?? []);
  const head = `refs/remotes/${remote}/HEAD`;
  const following = before.remotes.config.get(`remote.${remote}.followremotehead`) ?? "";
  if (recorded && (/^(never|warn)/.test(following) || (await wasSetByHand(repo, head)))) {
    const advice = `The default branch of ${remote} is ${actual}, but ${recorded} is set here. To follow it: git remote set-head ${remote} --auto`;
    return ending([...(remarks ?? []), ...(following === "never" ? [] : [advice])]);
  }
  const name = `${remote}/${actual}`;
  const isFetched = actual === assumed && remarks?.length === 0 && baseUpstream(repo, before, assumed) === name;
  const failure = isFetched ? null : await fetchBranch(repo, before, name, FIRST_FETCH_MS);
  if (failure) return ending([`Could not fetch the default branch ${name}, so ${assumed} was used: ${failure}`]);
  await tryGit(repo.root, ["symbolic-ref", "-m", "wt new", head, `refs/remotes/${name}`]);
  return ending(assumed && actual !== assumed ? [`The default branch of ${remote} is ${actual}, not ${assumed}.`] : []);
}

/** A branch may fork before the start of a shallow clone's history, so more of the base is fetched. Null if they never meet. */
export async function deepenToMeet(
  repo: Repo,
  refs: Refs,
  base: string,
  tips: [string, string],
): Promise<string | null> {
  const upstream = baseUpstream(repo, refs, base);
  if (!upstream || !isShallow(repo)) return null;
  const { remote, branch } = splitRemoteName(refs.remotes, upstream);
  for (const depth of [50, 1000]) {
    const args = [...FETCH, `--deepen=${depth}`, "--", remote, `refs/heads/${branch}`];
    using _worktrees = await lockWorktrees(repo);
    if ((await tryGitRemote(repo.root, args, FIRST_FETCH_MS)).code !== 0) return null;
    const fork = await mergeBase(repo.root, ...tips);
    if (fork) return fork;
  }
  return null;
}

/** A remark for a command that acts on the default branch, if that is not known for certain. */
export function guessRemarks(repo: Repo, refs: Refs): string[] {
  const { main, isGuess } = refs.remotes;
  const advice = main ? `, or record the default with: git remote set-head ${main} --auto` : ".";
  return [
    ...(isGuess
      ? [`Guessed that ${main} is the main remote. Choose with: git config checkout.defaultRemote <name>`]
      : []),
    ...(isDefaultGuessed(repo, refs)
      ? [`Guessed that ${defaultBranch(repo, refs)} is the default branch. Name another with --base${advice}`]
      : []),
  ];
}

/** Where git keeps no track of a push, only the remote can say that it has a branch. Null when none does, or offline. */
export async function askUntracked(repo: Repo, refs: Refs, branch: string): Promise<string | null> {
  for (const remote of refs.remotes.narrow) {
    const { code } = await tryGitRemote(repo.root, [
      "ls-remote",
      "--heads",
      "--exit-code",
      "--",
      remote,
      `refs/heads/${branch}`,
    ]);
    if (code === 0) return `${remote}/${branch}`;
  }
  return null;
}

/** Whether a remote has the commit on a branch of which git keeps no track: at its tip, or within `branch`. */
export async function isOnUntracked(repo: Repo, refs: Refs, commit: string, branch: string | null): Promise<boolean> {
  for (const remote of refs.remotes.narrow) {
    const { stdout } = await tryGitRemote(repo.root, ["ls-remote", "--heads", "--", remote]);
    if (stdout.includes(`${commit}\t`)) return true;
    if (!stdout.includes(`\trefs/heads/${branch}\n`)) continue;
    const name = `${remote}/${branch}`;
    if (!(await fetchBranch(repo, refs, name)) && (await isAncestor(repo.root, commit, `refs/remotes/${name}`)))
      return true;
  }
  return false;
}

/** What would be a local branch's remote side, in a clone that does not fetch it by itself. */
function untrackedSide({ remotes }: Refs, branch: string | null): string | undefined {
  if (branch === null || remotes.main === null) return undefined;
  const name = followedBy(remotes, branch) ?? `${remotes.main}/${branch}`;
  return remotes.narrow.includes(splitRemoteName(remotes, name).remote) ? name : undefined;
}

async function askDefault(repo: Repo, remote: string, timeoutMs: number): Promise<string | undefined> {
  const { stdout } = await tryGitRemote(repo.root, ["ls-remote", "--symref", "--", remote, "HEAD"], timeoutMs);
  return /^ref: refs\/heads\/(.+)\tHEAD\n\w+\tHEAD$/m.exec(stdout)?.[1];
}

/** Git writes its reflogs in English whatever the language. */
async function wasSetByHand(repo: Repo, head: string): Promise<boolean> {
  const args = ["log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", head, "--"];
  return (await tryGit(repo.root, args)).stdout.startsWith("remote set-head");
}
