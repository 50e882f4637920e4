import { overview, type RepoOverview } from "../../daemon/overview.ts";
import { locate } from "../../git/repo.ts";
import { withTilde } from "../../platform/paths.ts";
import { describeDaemon } from "../jobs/daemon.ts";
import { repoFilterFlag, rootFilter } from "../jobs/flags.ts";
import { pointToPlainTasks } from "../jobs/plain-tasks.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { type Cell, renderFields } from "../kit/table.ts";

export default command({
  description: "Show the daemon, and each repo's registered agents, jobs and locks",
  details: "For how the tasks stand, use `wt list`.",
  examples: ["wt status", "wt status --repo owner/project"],
  skipsLogin: true,
  args: { repo: repoFilterFlag, json: jsonFlag },
  async run({ repo, json }) {
    const root = rootFilter(repo);
    const all = await overview(root);
    answer(json, all, ({ daemon, repos }) => {
      const blocks = repos.length > 0 ? repos.map(render) : ["No agent is registered for jobs. Tasks need none."];
      return [`The daemon is ${describeDaemon(daemon)}.`, ...blocks].join("\n\n");
    });
    const here = locate(root ?? process.cwd())?.repo;
    if (here && !json)
      pointToPlainTasks(
        here,
        all.repos.flatMap(({ tasks }) => tasks),
      );
  },
});

function render({ repo, agents, tasks, jobs, locks }: RepoOverview): string {
  const stuck = tasks.filter(({ status }) => status === "blocked" || status === "waiting");
  return renderFields([
    ["repo", withTilde(repo)],
    ["agents", agents.join(", ") || "none"],
    ["tasks", tally(tasks.map(({ status }) => status))],
    ["jobs", tally(jobs.map(({ state }) => state)) || "none queued or running"],
    ["locks", tally(locks.map(({ kind }) => kind))],
    ...stuck.map(({ name, status, reason }): [string, Cell] => [status, `${name}: ${reason}`]),
  ]);
}

function tally(words: string[]): string {
  return [...Map.groupBy(words, (word) => word)].map(([word, { length }]) => `${length} ${word}`).join(", ");
}
