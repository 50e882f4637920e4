// How the jobs of one repo, or of all, stand.
import { listAgents } from "./agents/records.ts";
import { type DaemonStatus, daemonStatus } from "./daemon/state.ts";
import { type ListedTask, listTrackedTasks } from "./goals/list.ts";
import { type ListedLock, listLocks } from "./locks/list.ts";
import type { Job } from "./queue/job.ts";
import { activeJobs } from "./queue/records.ts";
import { enabledRepos } from "./repos.ts";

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
