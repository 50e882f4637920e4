import { resolveRepo } from "../../../tasks/repos.ts";
import { goalId } from "../../../workflow/goals/import.ts";
import { listTitled, TITLED_STATES } from "../../../workflow/status/listing.ts";
import { pointToPlainTasks } from "../../jobs/plain-tasks.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";

export default command({
  description: "List the tasks that goals planned or jobs worked on, and how far each has come",
  details: "For every worktree and its git state, use `wt list`.",
  examples: ["wt task list", "wt task list --state blocked"],
  skipsLogin: true,
  args: {
    goal: { type: "string", description: "Only this goal's" },
    state: { type: "string", valueHint: "state", options: TITLED_STATES, description: "Only those in this state" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run({ goal, state, json, ...args }) {
    const repo = resolveRepo(args.repo);
    const titled = await listTitled(repo);
    const tasks = titled.filter((task) => (!goal || task.goal === goalId(goal)) && (!state || task.state === state));
    answer(json, tasks, () => {
      if (titled.length === 0) return "No goal or job has a task here. Plan some with: wt goal import GOAL.md";
      if (tasks.length === 0) return `None of the ${titled.length} that goals and jobs have here matches.`;
      const rows = tasks.map((task) => [task.name, task.state, task.owner, task.goal, task.title, task.note ?? ""]);
      return renderTable(["task", "state", "owner", "goal", "title", "note"], rows);
    });
    if (!json) pointToPlainTasks(repo, titled);
  },
});
