// How the jobs of one repo, or of all, stand.
import { listAgents } from "../jobs/agents/records.ts";
import { type ListedLock, listLocks } from "../jobs/locks/list.ts";
import type { Job } from "../jobs/queue/job.ts";
import { activeJobs } from "../jobs/queue/records.ts";
import { enabledRepos } from "../jobs/repos.ts";
import { type ListedTask, listTrackedTasks } from "../workflow/goals/list.ts";
import { type DaemonStatus, daemonStatus } from "./state.ts";

/** `jobs` are those that are queued or running. */
export type RepoOverview = {
  repo: string;
  watch_issues: boolean;
  agents: string[];
  tasks: ListedTask[];
  jobs: Job[];
  locks: ListedLock[];
};

export function overview(only?: string): { daemon: DaemonStatus; repos: RepoOverview[] } {
  const [agents, jobs] = [listAgents(), activeJobs()];
  const repos = enabledRepos()
    .filter(({ root }) => only === undefined || root === only)
    .map(({ root, watch_issues }) => ({
      repo: root,
      watch_issues,
      agents: agents.flatMap(({ name, repos }) => (repos.includes(root) ? [name] : [])),
      tasks: listTrackedTasks(root),
      jobs: jobs.filter(({ repo }) => repo === root),
      locks: listLocks(root),
    }));
  return { daemon: daemonStatus(), repos };
}
