import { git, tryGit } from "../../git/git.ts";
import { openScratch, snapshotTree } from "../../git/snapshot.ts";
import { failed } from "../../platform/errors.ts";
import type { TaskState } from "./status.ts";

export type Commit = { commit: string; subject: string; committed_at: string };

/** The task's own commits, newest first. */
export async function readCommits(
  { task, standing: { tip, base, landed } }: TaskState,
  limit = 200,
): Promise<Commit[]> {
  if (!tip || !base) return [];
  const args = [
    "log",
    `--max-count=${limit}`,
    "--no-show-signature",
    "--format=%H %cI %s",
    `${base.commit}..${tip.commit}`,
    ...(landed ? [`^${landed}`] : []),
    "--",
  ];
  return (await git(task.repo.root, args)).split("\n").flatMap((line) => {
    const [commit, committed_at = "", ...subject] = line.split(" ");
    return commit ? [{ commit, subject: subject.join(" "), committed_at }] : [];
  });
}

/** Where the task left its base, or last landed, so that other people's commits never show as its changes. */
export async function forkPoint({ task, standing: { tip, base, landed } }: TaskState): Promise<string | null> {
  if (landed) return landed;
  const result = tip && base && (await tryGit(task.repo.root, ["merge-base", base.commit, tip.commit]));
  return result?.code === 0 ? result.stdout.trim() : null;
}

/** `git diff` with these flags, of all the task has changed: committed, uncommitted and untracked. */
export async function readDiff(state: TaskState, flags: string[] = []): Promise<string> {
  const { task, standing, changes } = state;
  const from = await forkPoint(state);
  if (!from || !standing.tip)
    throw failed("no-base", `"${task.name}" cannot be compared: ${standing.why}.`, "Look at it with git.");
  using scratch = openScratch(task.repo);
  const asCommitted = !changes?.length && (task.missing || task.checkoutBranch === task.branch);
  const to = asCommitted ? standing.tip.commit : await snapshotTree(task, scratch);
  const plain = ["--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"];
  return await git(task.repo.root, ["-c", "core.quotePath=false", "diff", ...plain, ...flags, from, to, "--"], {
    env: scratch.env,
  });
}
