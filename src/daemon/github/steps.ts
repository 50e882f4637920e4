// The daemon's two steps on GitHub. Both come before the workflow's, which then works from what they have learnt.

import { commentFeed } from "../../github/comments.ts";
import { followFeed } from "../../github/feed.ts";
import { flushComments } from "../../github/outbox.ts";
import { pullFeed } from "../../github/pulls.ts";
import { flushStatuses } from "../../github/statuses.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { requireJob } from "../../jobs/queue/records.ts";
import { enabledRepos } from "../../jobs/repos.ts";
import { lastLanding } from "../../landing/landed.ts";
import { pullOf } from "../../landing/pull-request/record.ts";
import { pullRequestRoute } from "../../landing/pull-request/route.ts";
import { currentSighting } from "../../landing/pull-request/sighting.ts";
import { lookAtChecks, noticePull } from "../../landing/pull-request/watch.ts";
import { landingSettings } from "../../landing/settings.ts";
import { asWtError } from "../../platform/errors.ts";
import { listTasks, type Task, taskWithId } from "../../tasks/task.ts";
import type { StepContext } from "../../workflow/advance.ts";
import { expectFeedback } from "../../workflow/feedback.ts";
import { tasksUnderWay } from "../../workflow/goals/conclude.ts";
import { workOn } from "../../workflow/work.ts";
import { handleCommands, receiveComment } from "./inbox.ts";
import { announcePauses, isPublic, oweReport, queueReports } from "./reports.ts";
import { type GitHubContext, githubContext } from "./site.ts";

/** Pushes what an implement job made, and publishes any job's result. What fails is left for the next poll. */
export async function reportJob(job: Job, context: StepContext): Promise<void> {
  const root = requireJob(job.root_job_id);
  const site = isPublic(root) ? await githubContext(context) : null;
  if (!site) return;
  if (isPublic(job)) await publishResult(site, job);
  announcePauses(site, root);
  await logFailure(site, () => sendQueued(site));
}

async function publishResult(site: GitHubContext, job: Job): Promise<void> {
  oweReport(job);
  const task = job.commit !== null ? taskWithId(site.repo, job.task_id) : undefined;
  if (task && workOn(task).atWork.length === 0) {
    await logFailure(site, async () => {
      await (await pullRequestRoute(site.repo)).publish(task);
    });
  }
  queueReports(site);
}

/** When nothing has changed this is three requests at most: the two feeds, and one page of awaited checks. */
export async function pollGitHub(context: StepContext): Promise<void> {
  const site = await githubContext(context);
  const since = enabledRepos().find(({ root }) => root === context.repo.root)?.enabled_at;
  if (!site || !since) return;
  const { repo, github } = site;
  const tasks = listTasks(repo);
  await followFeed(repo, github, pullFeed(github, since), (pull) => {
    const task = noticePull(tasks, pull);
    if (task) expectFeedback(task);
  });
  await followFeed(repo, github, commentFeed(github, since), (comment) => receiveComment(repo, comment));

  const underWay = new Set(tasksUnderWay(repo).map(({ id }) => id));
  const followed = tasks.filter((task) => underWay.has(task.id) && pullOf(task));
  await lookAtChecks(github, followed);
  for (const task of followed) await logFailure(site, () => catchUp(site, task));
  await handleCommands(site);
  queueReports(site);
  await sendQueued(site);
}

/** Reads a pull request that has changed. One that a person merged is concluded, whatever state its task is in. */
async function catchUp({ repo, github, log }: GitHubContext, task: Task): Promise<void> {
  const number = pullOf(task)?.number;
  if (number === undefined) return;

  const { state, head } = await currentSighting({ task, github, number });
  if (state !== "merged" || lastLanding(task)?.head === head || workOn(task).atWork.length > 0) return;
  const request = { settings: landingSettings(repo), work: workOn, unattended: true };
  for (const remark of (await (await pullRequestRoute(repo)).land(task, request)).remarks) log(remark);
}

async function sendQueued({ repo, github, log }: GitHubContext): Promise<void> {
  for (const remark of await flushStatuses(repo, github)) log(remark);
  for (const remark of await flushComments(repo, github)) log(remark);
}

async function logFailure({ log }: GitHubContext, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { message, details } = asWtError(error);
    log(`${message} ${details.next}`);
  }
}
