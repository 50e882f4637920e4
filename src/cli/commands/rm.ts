import { landingSettings } from "../../landing/settings.ts";
import { openAgentOf } from "../../sessions/steering/agent.ts";
import { stopBeforeRemoval } from "../../sessions/steering/stop.ts";
import { type Removed, removeTasks } from "../../tasks/removal/remove.ts";
import type { Task } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag, taskArgument } from "../kit/flags.ts";
import { log } from "../kit/output.ts";
import { answerEach, remark, targetTasks } from "../kit/target.ts";

export const rmArguments = {
  name: { ...taskArgument, multiple: true, description: "The tasks" },
  force: { type: "boolean", alias: "f", description: "Remove it whatever it holds" },
  "discard-commits": { type: "boolean", description: "Remove it although its commits are neither merged nor pushed" },
  "keep-branch": { type: "boolean", description: "Leave its branch" },
  close: { type: "boolean", description: "End its agent first, if that is idle (default: landing.close)" },
  purge: { type: "boolean", description: "Keep nothing: this cannot be undone" },
  repo: repoFlag,
  json: jsonFlag,
} as const;

export default command({
  description: "Remove tasks, keeping their work for `wt restore`",
  details:
    "It refuses, with exit 3, while the task holds work that is nowhere else. No flag removes a task whose agent is at work. If one of several is refused, none is removed; --json then prints a list.",
  examples: ["wt rm fix-login", "wt rm cart tax --force"],
  args: rmArguments,
  async run(args) {
    const options = {
      force: args.force,
      discardCommits: args["discard-commits"],
      keepBranch: args["keep-branch"],
      purge: args.purge,
      cwd: process.cwd(),
    };
    const tasks = await targetTasks(args);
    const closes = (task: Task): boolean =>
      openAgentOf(task) !== null && (args.close || landingSettings(task.repo).close);
    await stopBeforeRemoval(tasks, tasks.filter(closes), options);
    await answerEach(args, removeTasks(tasks, options), (removed) => {
      if (removed.dropped.length > 0) log.info(`Not kept, since they can be made again: ${removed.dropped.join(", ")}`);
      remark(removed.remarks);
      return renderRemoved(removed);
    });
  },
});

type Shown = Pick<Removed, "name" | "branch" | "branch_deleted"> & { kept: { expires_at: string } | null };

export function renderRemoved({ name, branch, branch_deleted, kept }: Shown): string {
  const what = `Removed ${name}${branch && !branch_deleted ? `; its branch ${branch} stays` : ""}.`;
  return kept
    ? `${what} Undo until ${kept.expires_at.slice(0, 10)} with: wt restore ${name}`
    : `${what} Nothing is kept.`;
}
