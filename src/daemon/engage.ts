// Starting work that goes on unattended.

import { readRefs } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { enableRepo } from "../jobs/repos.ts";
import { allSessions } from "../model/sessions.ts";
import type { TaskDetails } from "../model/tasks.ts";
import { isPiloted } from "../model/tasks.ts";
import { asWtError, explained } from "../platform/errors.ts";
import { hasPlugin } from "../runtimes/plugin-place.ts";
import type { CreateRequest } from "../tasks/create/create.ts";
import { repoName } from "../tasks/repos.ts";
import { inRepo } from "../tasks/set.ts";
import { parentName } from "../tasks/stacks/shape.ts";
import type { Task } from "../tasks/task.ts";
import { fromIssue, requirePilotable } from "../workflow/autopilot.ts";
import { DAEMON_DEFAULTS, startDaemon } from "./control.ts";
import { takesWork } from "./state.ts";

export type NewTask = CreateRequest & { fromIssue?: number };

/** Reads its issue, and refuses a task that could never land by itself, before anything is made. */
export async function completeRequest(
  repo: Repo,
  { fromIssue: number, ...request }: NewTask,
  also: Repo[] = [],
): Promise<CreateRequest> {
  const { autopilot, verify = [], reviewers = [], askTrust, brief } = request;
  for (const each of isPiloted({ autopilot: autopilot ?? null }) ? [repo, ...also] : [])
    await inRepo(also.length > 0 ? repoName(each) : null, () =>
      requirePilotable(each, { verify, reviewers }, askTrust),
    );
  return number === undefined ? request : { ...request, ...(await fromIssue(repo, number, brief)) };
}

/** For a task that has just been put on autopilot. Whoever stacked it may expect it to reach the branch under the stack. */
export async function engageFor(task: Task): Promise<string[]> {
  const { repo, name } = task;
  const parent = task.autopilot === "land" ? parentName(task, await readRefs(repo)) : null;
  const remarks = await engageDaemon(repo, task.agent);
  if (parent === null) return remarks;
  const instead = `To land each as its own commit: wt set ${name} --autopilot fix, and later: wt land ${name} --stack`;
  return [`The autopilot will merge ${name} into ${parent}, unless that lands first. ${instead}`, ...remarks];
}

/** Sees that a daemon attends to the repo. Returns remarks: the task is there whether or not this works. */
export async function engageDaemon(repo: Repo, agent: TaskDetails["agent"]): Promise<string[]> {
  const remarks: string[] = [];
  try {
    enableRepo(repo.root);
    const status = await startDaemon(DAEMON_DEFAULTS);
    if (status.running && !takesWork(status, repo.root)) {
      remarks.push(
        "The daemon is limited to other work, so the autopilot waits. Run: wt daemon stop, then wt daemon start",
      );
    }
  } catch (error) {
    remarks.push(`The autopilot waits for a daemon: ${explained(asWtError(error))}`);
  }
  const hasReported =
    agent === null || agent === "none" || allSessions().some(({ runtime }) => runtime === agent) || hasPlugin(agent);
  if (!hasReported)
    remarks.push(
      `${agent} has no Coppice hooks, so the autopilot may not learn that it has finished until it exits. See: wt plugin -h`,
    );
  return remarks;
}
