// Moves commits between here and the remote.

import { FETCH, gitReason, resolveCommit, tryGitRemote } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { failed, refused } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/shell-quote.ts";

/** Long enough for a first push of a large branch, and for a pre-push hook. */
const TIMEOUT_MS = 600_000;

/** Pushes one branch to its namesake, from `folder`. With `replacing`, it may overwrite that commit and no other. */
export async function pushBranch(folder: string, remote: string, branch: string, replacing?: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const lease = replacing ? [`--force-with-lease=${ref}:${replacing}`] : [];
  const args = ["push", "--porcelain", "--set-upstream", "--no-follow-tags", ...lease, "--", remote, `${ref}:${ref}`];
  const { code, stdout, stderr } = await tryGitRemote(folder, args, TIMEOUT_MS);
  if (code === 0) return;
  const rejection = /^!\t\S+\t(.*)$/m.exec(stdout)?.[1];
  if (rejection?.startsWith("[rejected]")) {
    const [git, target] = [`git -C ${shellQuote(folder)}`, `${shellQuote(remote)} ${shellQuote(branch)}`];
    throw refused(
      "push-rejected",
      `${remote}/${branch} has commits that the task lacks, so nothing was pushed.`,
      `Take them in: ${git} pull --no-rebase ${target}; or, after a rebase: ${git} push --force-with-lease ${target}`,
    );
  }
  const cause = rejection ?? gitReason(stderr);
  throw failed("push-failed", `Could not push ${branch} to ${remote}: ${cause}`, "Fix that, then try again.");
}

/** Refreshes remote branches and returns their tips. A failure throws: a gate must not judge by an old base. */
export async function fetchBranches(repo: Repo, remote: string, branches: string[]): Promise<string[]> {
  const tracking = (branch: string): string => `refs/remotes/${remote}/${branch}`;
  const refspecs = branches.map((branch) => `+refs/heads/${branch}:${tracking(branch)}`);
  await fetch(repo, remote, refspecs);
  return Promise.all(branches.map(async (branch) => (await resolveCommit(repo.root, tracking(branch))) ?? ""));
}

/** Makes a pull request's head readable here, even when its branch is in a fork or is gone. */
export async function fetchHead(repo: Repo, remote: string, number: number, head: string): Promise<void> {
  if (!(await resolveCommit(repo.root, head))) await fetch(repo, remote, [`refs/pull/${number}/head`]);
}

async function fetch(repo: Repo, remote: string, refspecs: string[]): Promise<void> {
  const { code, stderr } = await tryGitRemote(repo.root, [...FETCH, "--", remote, ...refspecs], TIMEOUT_MS);
  if (code === 0) return;
  throw failed("fetch-failed", `Could not fetch from ${remote}: ${gitReason(stderr)}`, "Fix that, then try again.");
}
