// Puts each job's result on its pull request or issue.

import { queueComment } from "../../github/outbox.ts";
import { queueStatus } from "../../github/statuses.ts";
import { findAgent } from "../../jobs/agents/records.ts";
import { originOf, roundsOfTree } from "../../jobs/delegation/rounds.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { findJob } from "../../jobs/queue/records.ts";
import { pullOf } from "../../landing/pull-request/record.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { taskWithId } from "../../tasks/task.ts";
import { pauseComment, resultComment } from "./render.ts";
import type { GitHubContext } from "./site.ts";

/** A question asked at the terminal stays private, and so does the talk between agents. */
export function isPublic(job: Job): boolean {
  const { kind, action, task, pull_request, issue } = originOf(job);
  if (kind === "delegation" || kind === "merge_back") return false;
  return pull_request !== null || issue !== null || (task !== null && action !== "ask");
}

/** Safe to repeat. A job that is retried ends again, and is reported again. */
export function oweReport({ id, attempt, state, repo }: Job): void {
  const sql = "INSERT OR IGNORE INTO github_reports (job, attempt, state, repo) VALUES (?, ?, ?, ?)";
  store().run(sql, [id, attempt, state, repo]);
}

/** Tells the thread of a job's tree, once for each pause, that only a person can take the tree further. */
export function announcePauses(site: GitHubContext, root: Job): void {
  const thread = threadOf(site, root);
  if (typeof thread !== "number") return;
  const sql = "INSERT OR IGNORE INTO github_reports (job, attempt, state, repo, waiting) VALUES (?, ?, ?, ?, 0)";
  for (const { parent, state, paused_until } of roundsOfTree(root.id)) {
    if (state !== "paused") continue;
    transaction(() => {
      const isNew = store().run(sql, [parent, root.attempt, `paused until ${paused_until}`, root.repo]).changes > 0;
      if (isNew) queueComment(site.repo, thread, pauseComment(parent, root.issue === null));
    });
  }
}

type Report = { rowid: number; job: string; attempt: number; state: string };

/** Queues the status and the comment of each report that has somewhere to go. */
export function queueReports(site: GitHubContext): void {
  const reports = store()
    .query<Report, [string]>("SELECT rowid, * FROM github_reports WHERE repo = ? AND waiting ORDER BY rowid")
    .all(site.repo.root);
  for (const report of reports) {
    const job = findJob(report.job);
    const thread = job?.attempt === report.attempt && job.state === report.state ? threadOf(site, job) : null;
    if (thread === "not yet") continue;
    transaction(() => {
      if (job && thread) {
        queueJobStatus(site, job);
        queueComment(site.repo, thread, resultComment(job, findAgent(job.agent)?.template ?? null));
      }
      store().run("UPDATE github_reports SET waiting = 0 WHERE rowid = ?", [report.rowid]);
    });
  }
}

function threadOf({ repo }: GitHubContext, job: Job): number | "not yet" | null {
  const named = job.issue ?? job.pull_request;
  if (named !== null || job.task_id === null) return named;
  const task = taskWithId(repo, job.task_id);
  if (!task) return (job.state === "succeeded" && pullOf({ id: job.task_id })?.number) || null;
  return pullOf(task)?.number ?? (job.commit === null ? null : "not yet");
}

function queueJobStatus({ repo }: GitHubContext, job: Job): void {
  const commit = job.action === "implement" ? job.commit : job.action === "review" && job.task ? job.head : null;
  if (commit === null || job.result === null) return;
  queueStatus(repo, commit, {
    name: job.action === "review" ? `review/${job.agent}` : job.action,
    state: ["approved", "implemented"].includes(job.result.decision) ? "success" : "failure",
    description: `${job.agent}: ${job.result.summary}`,
  });
}
