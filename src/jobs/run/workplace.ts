// Where a job runs, made ready.

import { resolveCommit, tryGit } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import { mainCheckout } from "../../git/repo.ts";
import { refused } from "../../platform/errors.ts";
import { baseTips } from "../../tasks/base.ts";
import { openTask } from "../../tasks/create/open.ts";
import type { Task } from "../../tasks/task.ts";
import type { Job } from "../queue/job.ts";
import { recordEvent } from "../queue/records.ts";
import { repoAt } from "../repos.ts";

/** `head` is read for reviews and implement jobs; `diff` for reviews, since a read-only agent may have no git. */
export type Workplace = { folder: string; task: Task | null; head: string | null; diff: string | null };

const LONGEST_DIFF = 100_000;

export async function prepareWorkplace(job: Job): Promise<Workplace> {
  const repo = repoAt(job.repo);
  const { task, remarks } = job.task_id === null ? { task: null, remarks: [] } : await openTask(repo, job.task_id);
  for (const remark of remarks) recordEvent(job, "remark", remark);

  const folder = task?.path ?? mainCheckout(repo);
  const head = job.action === "ask" && job.expected_head === null ? null : await resolveCommit(folder, "HEAD");
  if (job.expected_head !== null && !head?.startsWith(job.expected_head)) {
    throw refused(
      "head-moved",
      `${task?.name ?? repo.slug} is at ${head?.slice(0, 7)}, not at ${job.expected_head.slice(0, 7)}.`,
      "Queue the job again for the commit that is there now.",
    );
  }
  return { folder, task, head, diff: job.action === "review" && task && head ? await diffToReview(task, head) : null };
}

export async function diffToReview(
  { repo, path, base }: Pick<Task, "repo" | "path" | "base">,
  head: string,
): Promise<string | null> {
  const tips = await baseTips(repo, await readRefs(repo), base);
  // With several commits after the first, this is the newest point that the head shares with any of them.
  const fork = await tryGit(path, ["merge-base", head, ...tips.map(({ commit }) => commit)]);
  if (fork.code !== 0) return null;
  const range = `${fork.stdout.trim()}..${head}`;
  const { stdout } = await tryGit(path, ["diff", "--no-ext-diff", "--no-color", "--stat", "--patch", range, "--"]);
  const cut = stdout.length > LONGEST_DIFF ? "\n(The diff is cut here. Read the remaining files.)" : "";
  return `git diff ${range}\n\n${stdout.slice(0, LONGEST_DIFF)}${cut}`;
}
