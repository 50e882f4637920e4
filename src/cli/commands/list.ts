import { basename } from "node:path";
import { knownRepos } from "../../tasks/repos.ts";
import { readStates, statusOf, type TaskStatus } from "../../tasks/status/status.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { type Cell, renderTable, timeAgo } from "../kit/table.ts";
import { targetRepo } from "../kit/target.ts";

export default command({
  description: "List the tasks and how each stands against its base",
  examples: ["wt list", "wt list --all --json"],
  args: { all: { type: "boolean", description: "Of every repo in `wt repos`" }, repo: repoFlag, json: jsonFlag },
  async run(args) {
    const tasks: TaskStatus[] = [];
    for (const repo of args.all ? knownRepos() : [await targetRepo(args)])
      tasks.push(...(await readStates(repo)).map(statusOf));
    if (tasks.length === 0 && !args.json) return log.info('No tasks yet. Start one with: wt new <name> -p "<brief>"');
    answer(args.json, tasks, () => renderTasks(tasks, args.all));
  },
});

function renderTasks(tasks: TaskStatus[], withRepo: boolean): string {
  const header = ["repo", "name", "branch", "base", "ahead", "behind", "merged", "dirty", "last commit"];
  const rows = tasks.map((task): Cell[] => [
    basename(task.repo),
    { text: task.name, style: "bold" },
    task.checkout_branch === task.branch ? task.branch : `${task.branch} (HEAD: ${task.checkout_branch ?? "detached"})`,
    task.base,
    task.ahead,
    task.behind,
    task.merged,
    task.missing
      ? { text: "missing", style: "red" }
      : task.dirty
        ? { text: String(task.dirty), style: "yellow" }
        : task.dirty,
    timeAgo(task.last_commit_at),
  ]);
  const from = withRepo ? 0 : 1;
  return renderTable(
    header.slice(from),
    rows.map((row) => row.slice(from)),
  );
}
