// Keeps a task and its pull request at the same commit. It asks GitHub nothing when neither has moved.

import { git, gitReason, isAncestor, resolveCommit, tryGit } from "../../git/git.ts";
import { type Refs, readRefs } from "../../git/refs.ts";
import { splitRemoteName } from "../../git/remotes.ts";
import { findOpenPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import { takeLease } from "../../model/leases.ts";
import { refused } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { baseUpstream } from "../../tasks/base.ts";
import { isMerged, readStanding } from "../../tasks/status/standing.ts";
import { requireFolder, type Task } from "../../tasks/task.ts";
import { readUncommitted } from "../../tasks/uncommitted.ts";
import { updateCheckout } from "../../tasks/update-checkout.ts";
import { lastLanding } from "../landed.ts";
import { LANDING } from "../route.ts";
import { openPull, pushableBranch } from "./open.ts";
import { forgetPull, linkPull, pullOf, updatePull } from "./record.ts";
import { leaveSpentBase } from "./retarget.ts";
import { currentSighting, type Linked } from "./sighting.ts";
import { type Movement, type SyncStep, syncStep } from "./sync-step.ts";
import { pushBranch } from "./transfer.ts";

/** Opens the pull request if need be. Returns its head; null when there is no open one and nothing to open one for. */
export async function publish(given: Task, github: GitHubRemote): Promise<string | null> {
  const task = await leaveSpentBase(given, github);
  const refs = await readRefs(task.repo);
  const standing = await readStanding(task, refs);
  const { tip } = standing;
  if (!tip) return null;
  if (await hasOutgrownPull(task, tip.commit)) forgetPull(task);
  if (!pullOf(task) && isMerged(standing)) return null;
  if (!pullOf(task)) requireOwnBase(task, refs, github);
  const linked = await findLinked(task, github);
  if (!linked) return (await openPull(task, false)).opened.commit;
  const seen = await currentSighting(linked);
  return seen.state === "open" ? synchronize(linked, tip.commit, seen.branchTip) : null;
}

/** The task's pull request, which a person may have opened without `wt`. */
export async function findLinked(task: Task, github: GitHubRemote): Promise<Linked | null> {
  const known = pullOf(task);
  if (known) return { task, github, number: known.number };
  const open = task.branch === null ? undefined : await findOpenPull(github, `${github.owner}:${task.branch}`);
  return open ? { task, github, number: linkPull(task, open).number } : null;
}

/** In a fork the base is another project's, where only a person should open a pull request. */
function requireOwnBase({ repo, name, base }: Task, refs: Refs, { remote }: GitHubRemote): void {
  const upstream = baseUpstream(repo, refs, base);
  if (!upstream || splitRemoteName(refs.remotes, upstream).remote === remote) return;
  const cause = `The base of "${name}" is ${upstream}, and wt merges only on ${remote}.`;
  throw refused("foreign-base", cause, `Open its pull request there with: wt pr ${name}`);
}

/** Commits made after a recorded merge need a pull request of their own. */
async function hasOutgrownPull(task: Task, tip: string): Promise<boolean> {
  const seen = pullOf(task)?.seen;
  if (seen?.state !== "merged" || lastLanding(task)?.head !== seen.head) return false;
  return !(await isAncestor(task.repo.root, tip, seen.head));
}

async function synchronize({ task, github }: Linked, local: string, remote: string): Promise<string> {
  const { root } = task.repo;
  const synced = pullOf(task)?.synced ?? null;
  if (local === remote) {
    if (synced !== local) updatePull(task, { synced: local });
    return local;
  }
  const movement = async (tip: string): Promise<Movement> => {
    if (synced === null) return "unknown";
    return tip === synced ? "none" : (await isAncestor(root, synced, tip)) ? "added" : "rewritten";
  };
  const step = syncStep({
    here: await movement(local),
    there: await movement(remote),
    ahead: (await isAncestor(root, remote, local))
      ? "here"
      : (await isAncestor(root, local, remote))
        ? "there"
        : "neither",
    ownsBranch: task.ownsBranch && !pullOf(task)?.borrowed,
  });
  const branch = pushableBranch(task, await readRefs(task.repo));
  const upstream = `${github.remote}/${branch}`;
  if (step === "refuse") throw diverged(task, upstream, "each has commits that the other lacks");
  if (step !== "push" && step !== "replace") await takeIn(task, step, { local, remote, upstream });

  const head = (await resolveCommit(root, `refs/heads/${branch}`)) ?? local;
  if (head !== remote) {
    updatePull(task, { stale: true });
    await pushBranch(task.missing ? root : task.path, github.remote, branch, step === "replace" ? remote : undefined);
  }
  updatePull(task, { synced: head });
  return head;
}

async function takeIn(
  task: Task,
  step: Exclude<SyncStep, "push" | "replace" | "refuse">,
  { local, remote, upstream }: { local: string; remote: string; upstream: string },
): Promise<void> {
  requireFolder(task);
  using _lease = takeLease(task, "write", LANDING);
  const isBusy = (await readUncommitted(task)).work.some(({ state }) => state !== "??");
  if (isBusy || task.checkoutBranch !== task.branch) {
    throw diverged(task, upstream, "the pull request has moved, and the worktree has uncommitted or unfinished work");
  }
  if (step === "follow") await git(task.path, ["update-ref", `refs/coppice/superseded/${local}`, local]);
  const merge = ["merge", "--no-overwrite-ignore"];
  const args = {
    "fast-forward": [...merge, "--ff-only", remote],
    merge: [...merge, "--no-ff", "-m", `Merge ${upstream}`, remote],
    follow: ["checkout", "--no-overwrite-ignore", "-B", task.branch ?? "", remote],
  }[step];
  const { code, stdout, stderr, conflicts } = await updateCheckout(task.repo, task, { args, incoming: remote });
  if (code === 0) return;
  if (conflicts.length > 0) await tryGit(task.path, ["merge", "--abort"]);
  throw diverged(task, upstream, `git could not join them (${gitReason(stderr || stdout)})`);
}

function diverged({ name, path }: Task, upstream: string, why: string): Error {
  const next = `Join them yourself: git -C ${shellQuote(path)} merge ${shellQuote(upstream)}`;
  return refused("diverged", `"${name}" differs from ${upstream}: ${why}.`, next);
}
