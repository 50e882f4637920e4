import { reversed, treeWith } from "../../git/effect.ts";
import { git, isAncestor, mergeBase, tryGit } from "../../git/git.ts";
import { unlessUnfetched } from "../../git/partial.ts";
import { openScratch, type Scratch, snapshotTree } from "../../git/snapshot.ts";
import { trialMerge } from "../../git/trial-merge.ts";
import { failed } from "../../platform/errors.ts";
import { isMerged } from "./standing.ts";
import { logOwnCommits } from "./start.ts";
import type { TaskState } from "./status.ts";

export type Commit = { commit: string; subject: string; committed_at: string };

/** The task's own commits, newest first. */
export async function readCommits({ task, standing: { tip, base, start } }: TaskState, limit = 200): Promise<Commit[]> {
  if (!tip || !base) return [];
  const flags = [`--max-count=${limit}`, "--format=%H %cI %s"];
  return (await logOwnCommits(task.repo, { head: tip.commit, base: base.commit, start }, flags)).flatMap((line) => {
    const [commit, committed_at = "", ...subject] = line.split(" ");
    return commit ? [{ commit, subject: subject.join(" "), committed_at }] : [];
  });
}

/** What to compare the task's files with, so that other people's commits never show as its changes. */
export async function forkPoint({ task, standing: { tip, base, start } }: TaskState): Promise<string | null> {
  const { root } = task.repo;
  const shared = tip && base && (await mergeBase(root, base.commit, tip.commit));
  if (!start || !shared) return start?.commit ?? shared;
  if (start.owed) return treeWith(task.repo, start.owed.map(reversed).reverse(), start.commit);
  if (start.why === "reverted" || (await isAncestor(root, shared, start.commit))) return start.commit;
  // It has merged its base since, so neither commit has all that is other people's. Their merged tree does.
  const both = await unlessUnfetched(task.repo, trialMerge(task.repo, { env: {} }, [shared, start.commit]));
  return both?.conflicts.length === 0 ? both.tree : shared;
}

/** `git diff` with these flags, of all the task has changed: committed, uncommitted and untracked. */
export async function readDiff(state: TaskState, flags: string[] = []): Promise<string> {
  using scratch = openScratch(state.task.repo);
  return await plainDiff(state.task.repo.root, [...flags, ...(await ownSpan(state, scratch)), "--"], scratch);
}

/** The two states between which all of its changes lie. The second may exist only in `scratch`. */
export async function ownSpan(state: TaskState, scratch: Scratch): Promise<[from: string, to: string]> {
  const { task, standing, changes, notes } = state;
  const from = await forkPoint(state);
  if (!from || !standing.tip)
    throw failed("no-base", `"${task.name}" cannot be compared: ${standing.why}.`, "Look at it with git.");
  const asCommitted = !changes?.length && notes.length === 0 && (task.missing || task.checkoutBranch === task.branch);
  return [from, asCommitted ? standing.tip.commit : await snapshotTree(task, scratch)];
}

/** A patch that no setting of the person's has a say in. */
export function plainDiff(cwd: string, args: string[], { env }: Scratch): Promise<string> {
  const plain = ["--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"];
  return git(cwd, ["-c", "core.quotePath=false", "diff", ...plain, ...args], { env });
}

/** Its base holds its work. One that has none of its own, and only lies on an old state of its base, has not landed. */
export async function isFinished(state: TaskState): Promise<boolean> {
  const { task, standing } = state;
  const isEmpty = standing.tip?.commit === task.fork || (standing.ahead === 0 && standing.start?.why === "dropped");
  return isMerged(standing) && !isEmpty && (await hasBegun(state));
}

/** Whether it has ever had a commit of its own. One that is level with its base has either landed or not begun. */
export async function hasBegun({ task, standing: { tip, merged } }: TaskState): Promise<boolean> {
  if (merged !== "yes") return true;
  if (!tip || tip.commit === task.fork) return false;
  const ref = task.branch === null ? "HEAD" : `refs/heads/${task.branch}`;
  const log = await tryGit(task.repo.root, [
    "--git-dir",
    task.gitDir,
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%gs",
    ref,
    "--",
  ]);
  // Git writes these in English whatever the language. Catching up with the base leaves none of them.
  return log.stdout.trim() === ""
    ? task.fork !== null
    : /^(commit|cherry-pick|revert|am)\b|: Merge made by/m.test(log.stdout);
}
