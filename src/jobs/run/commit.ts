// Commits what an implement job left in its worktree. Whatever goes wrong, the files stay as they are.
import { join } from "node:path";
import { git, gitReason, splitNul } from "../../git/git.ts";
import { checkedOutBranch } from "../../git/repo.ts";
import { failed, refused } from "../../platform/errors.ts";
import { readRaw } from "../../platform/files.ts";
import { runSupervised } from "../../platform/supervised.ts";
import { firstLine, listSome } from "../../platform/text.ts";
import { fingerprintOf } from "../../tasks/included.ts";
import type { Task } from "../../tasks/task.ts";
import type { Answer } from "../result/schema.ts";
import { type Run, timedOut } from "./conversation.ts";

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

/** `git status` entries, less the files that are still as the task's set-up left them. */
export async function uncommittedWork(task: Task): Promise<{ status: string; path: string }[]> {
  const listing = await git(task.path, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return splitNul(listing)
    .map((entry) => ({ status: entry.slice(0, 2), path: entry.slice(3) }))
    .filter(
      ({ path }) => !Object.hasOwn(task.baseline, path) || task.baseline[path] !== fingerprintOf(join(task.path, path)),
    );
}

/** Also concludes a merge that is in progress. The repo's own commit hooks run. */
export async function commitWork(run: Run, task: Task, answer: Answer): Promise<void> {
  requireOwnBranch(task);
  const work = await uncommittedWork(task);
  if (work.length === 0 && readRaw(join(task.gitDir, "MERGE_HEAD")) === null) return;
  const again = `wt job retry ${run.job.id}`;
  const conflicted = work.filter(
    ({ status, path }) => UNMERGED.test(status) && /^<{7} /m.test(readRaw(join(task.path, path)) ?? ""),
  );
  if (conflicted.length > 0) {
    const paths = listSome(conflicted.map(({ path }) => path));
    throw refused("conflict-markers", `Conflict markers remain in ${paths}.`, `Resolve them, or: ${again}`);
  }

  // Supervised like the agent, so that a restart never meets a git that is still running.
  const change = async (args: string[], input: string): Promise<void> => {
    const { code, ended, output } = await runSupervised(["git", ...args], {
      ...run.supervision,
      cwd: task.path,
      input,
    });
    if (ended === "timeout") throw timedOut(run);
    if (code === 0) return;
    const message = `The work is in ${task.path} but could not be committed: ${gitReason(output) || "a hook refused it"}`;
    throw failed("commit-failed", message, `Commit it yourself, or fix that and: ${again}`);
  };
  const unstaged = work.flatMap(({ status, path }) => (status.endsWith(" ") ? [] : [path]));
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

function commitMessage({ job }: Run, { summary, changes_made }: Answer): string {
  const line = firstLine(summary);
  const subject = line.length > SUBJECT_LENGTH ? `${line.slice(0, SUBJECT_LENGTH - 1).toWellFormed()}…` : line;
  const parts = [
    subject,
    subject === line ? summary.trim().slice(line.length).trim() : summary,
    changes_made.map((change) => `- ${change}`).join("\n"),
    `Agent: ${job.agent}\nJob: ${job.id}`,
  ];
  return parts.filter(Boolean).join("\n\n").replaceAll("\0", "");
}
