// How the jobs of one repo, or of all, stand.

import { locate } from "../git/repo.ts";
import { listAgents } from "../jobs/agents/records.ts";
import { type ListedLock, listLocks } from "../jobs/locks/list.ts";
import type { Job } from "../jobs/queue/job.ts";
import { activeJobs } from "../jobs/queue/records.ts";
import { enabledRepos, repoAt } from "../jobs/repos.ts";
import type { TitledLine } from "../workflow/status/listing.ts";
import { listTitled } from "../workflow/status/listing.ts";
import { type DaemonStatus, daemonStatus } from "./state.ts";

/** `jobs` are those that are queued or running. */
export type RepoOverview = {
  repo: string;
  watch_issues: boolean;
  agents: string[];
  tasks: TitledLine[];
  jobs: Job[];
  locks: ListedLock[];
};

export async function overview(only?: string): Promise<{ daemon: DaemonStatus; repos: RepoOverview[] }> {
  const [agents, jobs] = [listAgents(), activeJobs()];
  const repos = enabledRepos()
    .filter(({ root }) => only === undefined || root === only)
    .map(async ({ root, watch_issues }) => ({
      repo: root,
      watch_issues,
      agents: agents.flatMap(({ name, repos }) => (repos.includes(root) ? [name] : [])),
      tasks: locate(root)?.repo.root === root ? await listTitled(repoAt(root)) : [],
      jobs: jobs.filter(({ repo }) => repo === root),
      locks: listLocks(root),
    }));
  return { daemon: daemonStatus(), repos: await Promise.all(repos) };
}
