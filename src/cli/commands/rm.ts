import { type Removed, removeTask } from "../../tasks/removal/remove.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag, taskArgument } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { remark, targetTask } from "../kit/target.ts";

export const rmArguments = {
  name: taskArgument,
  force: { type: "boolean", alias: "f", description: "Remove it whatever it holds" },
  "discard-commits": { type: "boolean", description: "Remove it although its commits are neither merged nor pushed" },
  "keep-branch": { type: "boolean", description: "Leave its branch" },
  purge: { type: "boolean", description: "Keep nothing: this cannot be undone" },
  repo: repoFlag,
  json: jsonFlag,
} as const;

export default command({
  description: "Remove a task, keeping its work for `wt restore`",
  details:
    "It refuses, with exit 3, while the task holds work that is nowhere else. No flag removes a task that an agent is in.",
  examples: ["wt rm fix-login", "wt rm fix-login --force"],
  args: rmArguments,
  async run(args) {
    const removed = await removeTask(await targetTask(args), {
      force: args.force,
      discardCommits: args["discard-commits"],
      keepBranch: args["keep-branch"],
      purge: args.purge,
      cwd: process.cwd(),
    });
    if (removed.dropped.length > 0) log.info(`Not kept, since they can be made again: ${removed.dropped.join(", ")}`);
    remark(removed.remarks);
    answer(args.json, removed, renderRemoved);
  },
});

type Shown = Pick<Removed, "name" | "branch" | "branch_deleted"> & { kept: { expires_at: string } | null };

export function renderRemoved({ name, branch, branch_deleted, kept }: Shown): string {
  const what = `Removed ${name}${branch && !branch_deleted ? `; its branch ${branch} stays` : ""}.`;
  return kept
    ? `${what} Undo until ${kept.expires_at.slice(0, 10)} with: wt restore ${name}`
    : `${what} Nothing is kept.`;
}
