import { JOB_STATES } from "../../../jobs/queue/job.ts";
import { listJobs } from "../../../jobs/queue/records.ts";
import { normalizeName } from "../../../tasks/name.ts";
import { repoFilterFlag, rootFilter } from "../../jobs/flags.ts";
import { renderJobs } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";

export default command({
  description: "List the queued and running jobs, and the latest finished ones, newest first",
  examples: ["wt job list", "wt job list --state failed --all"],
  skipsLogin: true,
  args: {
    state: { type: "string", valueHint: "state", options: JOB_STATES, description: "Only those in this state" },
    agent: { type: "string", alias: "a", valueHint: "name", complete: "agent", description: "Only this agent's" },
    task: { type: "string", valueHint: "name", complete: "task", description: "Only this task's" },
    limit: { type: "integer", default: 50, description: "How many finished jobs" },
    all: { type: "boolean", description: "Every finished job" },
    repo: repoFilterFlag,
    json: jsonFlag,
  },
  async run({ state, agent, task, limit, all, repo, json }) {
    const jobs = listJobs(
      { state, agent: agent?.toLowerCase(), task: task && normalizeName(task), repo: rootFilter(repo) },
      all ? -1 : limit,
    );
    answer(json, jobs, () => (jobs.length > 0 ? renderJobs(jobs) : "No jobs."));
    const isCut = !all && limit > 0 && jobs.filter(({ finished_at }) => finished_at !== null).length === limit;
    if (isCut) log.info(`These are the latest ${limit} finished jobs. For more, pass --limit or --all.`);
  },
});
