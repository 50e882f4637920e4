// Commits what an implement job left in its worktree. Whatever goes wrong, the files stay as they are.

import { join } from "node:path";
import type { Change } from "../../git/changes.ts";
import { IN_ENGLISH } from "../../git/environment.ts";
import { git, gitReason } from "../../git/git.ts";
import { checkedOutBranch } from "../../git/repo.ts";
import { eventsAfter } from "../../model/events.ts";
import { failed, refused } from "../../platform/errors.ts";
import { readRaw } from "../../platform/files.ts";
import { modifiedAt } from "../../platform/lazy-fs.ts";
import { runSupervised } from "../../platform/supervised.ts";
import { cut, firstLine, listSome } from "../../platform/text.ts";
import type { Task } from "../../tasks/task.ts";
import { readUncommitted } from "../../tasks/uncommitted.ts";
import type { Job } from "../queue/job.ts";
import type { JobAnswer } from "../result/schema.ts";
import { type Run, timedOut } from "./conversation.ts";
import { patiently } from "./patience.ts";

const UNMERGED = /^(U.|.U|AA)/;
const SUBJECT_LENGTH = 72;

export function requireOwnBranch({ name, path, gitDir, branch }: Task): void {
  const current = checkedOutBranch(gitDir);
  if (current === branch) return;
  throw refused(
    "wrong-branch",
    `"${name}" has ${current ?? "a detached HEAD"} checked out, not ${branch}.`,
    `Switch ${path} back to ${branch}, then retry the job.`,
  );
}

/** Notes stay uncommitted, unless they are all that the job wrote: then they are what it was asked for. */
export async function workToCommit({ started_at }: Job, task: Task): Promise<Change[]> {
  const { work, notes } = await readUncommitted(task);
  // File times come from a coarser clock than the job's.
  const isFresh = ({ path }: Change): boolean =>
    (modifiedAt(join(task.path, path)) ?? 0) >= Date.parse(started_at ?? "") - 20;
  return work.length > 0 ? work : notes.filter(isFresh);
}

/** A session is refused by no lease, so one may have taken a turn beside the job. Its files cannot be told from the job's. */
function requireSoleWriter({ id, started_at }: Job, task: Task): void {
  const tookTurn = eventsAfter(0, { task: task.id }).some(
    ({ type, at }) => type === "agent_working" && at > (started_at ?? ""),
  );
  if (!tookTurn) return;
  const message = `An agent took a turn in "${task.name}" while ${id} ran, so nothing was committed.`;
  throw refused("in-use", message, `Both wrote to ${task.path}. Look at the files, and commit what is right.`);
}

/** Also concludes a merge that is in progress. The repo's own commit hooks run. */
export async function commitWork(run: Run, task: Task, answer: JobAnswer): Promise<void> {
  requireOwnBranch(task);
  const work = await workToCommit(run.job, task);
  if (work.length === 0 && readRaw(join(task.gitDir, "MERGE_HEAD")) === null) return;
  requireSoleWriter(run.job, task);
  const again = `wt job retry ${run.job.id}`;
  const conflicted = work.filter(
    ({ state, path }) => UNMERGED.test(state) && hasConflictMarkers(join(task.path, path)),
  );
  if (conflicted.length > 0) {
    const paths = listSome(conflicted.map(({ path }) => path));
    throw refused("conflict-markers", `Conflict markers remain in ${paths}.`, `Resolve them, or: ${again}`);
  }

  // Supervised like the agent, so that a restart never meets a git that is still running.
  const change = async (args: string[], input: string): Promise<void> => {
    const { code, ended, output } = await patiently(run.supervision.signal, () =>
      runSupervised(["git", ...args], { ...run.supervision, cwd: task.path, env: IN_ENGLISH, input }),
    );
    if (ended === "timeout") throw timedOut(run);
    if (code === 0) return;
    const message = `The work is in ${task.path} but could not be committed: ${gitReason(output) || "a hook refused it"}`;
    throw failed("commit-failed", message, `Commit it yourself, or fix that and: ${again}`);
  };
  const unstaged = work.flatMap(({ state, path }) => (state.endsWith(".") ? [] : [path]));
  if (unstaged.length > 0)
    await change(
      ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
      unstaged.map((path) => `${path.replace(/\/$/, "")}\0`).join(""),
    );
  // Staging can undo the only change, as when a file was added and then deleted.
  const staged = await git(task.path, ["diff", "--cached", "--name-only"]);
  if (staged === "" && readRaw(join(task.gitDir, "MERGE_HEAD")) === null) return;
  await change(["commit", "--quiet", "--cleanup=whitespace", "--file=-"], commitMessage(run, answer));
}

export function hasConflictMarkers(file: string): boolean {
  return /^<{7} /m.test(readRaw(file) ?? "");
}

function commitMessage({ job }: Run, { summary, changes_made }: JobAnswer): string {
  const line = firstLine(summary);
  const subject = cut(line, SUBJECT_LENGTH);
  const parts = [
    subject,
    subject === line ? summary.trim().slice(line.length).trim() : summary,
    changes_made.map((change) => `- ${change}`).join("\n"),
    `Agent: ${job.agent}\nJob: ${job.id}`,
  ];
  return parts.filter(Boolean).join("\n\n").replaceAll("\0", "");
}
