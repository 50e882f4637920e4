import { withTilde } from "../../../platform/paths.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { goalId } from "../../../workflow/goals/import.ts";
import { resolveTask } from "../../../workflow/goals/reference.ts";
import { runTask } from "../../../workflow/goals/start.ts";
import { adviseOnQueued } from "../../jobs/daemon.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag, taskArgument } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { askTrust, remark } from "../../kit/target.ts";

export default command({
  description: "Give a task its worktree and its owner, and queue its brief as an implement job",
  examples: ["wt task run task-001 --owner lead --base main"],
  args: {
    name: taskArgument,
    owner: { type: "string", required: true, valueHint: "agent", complete: "agent", description: "Who implements it" },
    base: { type: "string", alias: "b", valueHint: "branch", description: "What it starts from, and is merged into" },
    goal: { type: "string", description: "Its goal, when several have a task of this number" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run({ owner, base, json, ...args }) {
    const repo = resolveRepo(args.repo);
    const wanted = resolveTask(repo, args.name, args.goal && goalId(args.goal));
    const { job, task, remarks } = await runTask(repo, wanted, { owner, base, askTrust });
    const { path, branch } = task;
    remark(remarks);
    answer(
      json,
      { ...job, path, branch },
      () => `${job.id} is ${job.state}: ${job.agent} in ${withTilde(path)}, on ${branch}`,
    );
    adviseOnQueued(job);
  },
});
