import { linkedWorktrees, type Repo } from "../../git/repo.ts";
import { withTilde } from "../../platform/paths.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { knownRepos, repoName, reposFolders, resolveRepo } from "../../tasks/repos.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { renderTable } from "../kit/table.ts";

export default command({
  description: "List the repositories that --repo knows by name, or print one's path",
  details: "These are the children of the folders in WT_REPOS_DIR, and every repository that has had a task.",
  examples: ["wt repos", 'cd "$(wt repos shop)"'],
  skipsLogin: true,
  args: {
    name: { type: "positional", complete: "repo", description: "Print this repository's path" },
    porcelain: { type: "boolean", description: "Print name, tab, path (the default in a pipe)" },
    table: { type: "boolean", description: "Print a table (the default on a terminal)" },
    json: jsonFlag,
  },
  async run(args) {
    if (args.name !== undefined) return answer(args.json, summarize(resolveRepo(args.name)), ({ path }) => path);
    const repos = knownRepos().map(summarize);
    if (repos.length === 0 && !args.json)
      return log.info(
        `No repositories in ${reposFolders().map(withTilde).join(", ")}. Set WT_REPOS_DIR to where yours are.`,
      );
    answer(args.json, repos, () =>
      args.table || (isTerminal(1) && !args.porcelain)
        ? renderTable(
            ["name", "tasks", "path"],
            repos.map(({ name, tasks, path }) => [name, tasks, withTilde(path)]),
          )
        : repos.map(({ name, path }) => `${name}\t${path}`).join("\n"),
    );
  },
});

function summarize(repo: Repo): { name: string; path: string; tasks: number } {
  return { name: repoName(repo), path: repo.root, tasks: linkedWorktrees(repo).length };
}
