import { landingSettings } from "../../landing/settings.ts";
import { openAgentOf } from "../../sessions/steering/agent.ts";
import { stopBeforeRemoval } from "../../sessions/steering/stop.ts";
import { type Removed, removeEach, requireAllRemovable } from "../../tasks/removal/remove.ts";
import { coveredBy, leadTask } from "../../tasks/set.ts";
import type { Task } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, repoFlag, taskArgument } from "../kit/flags.ts";
import { log, print } from "../kit/output.ts";
import { type Answered, labelled, withSet } from "../kit/set.ts";
import { answerEach, remark, targetTasks } from "../kit/target.ts";

export const rmArguments = {
  name: { ...taskArgument, multiple: true, description: "The tasks" },
  force: { type: "boolean", alias: "f", description: "Remove it whatever it holds" },
  "discard-commits": { type: "boolean", description: "Remove it although its commits are neither merged nor pushed" },
  "keep-branch": { type: "boolean", description: "Leave its branch" },
  close: { type: "boolean", description: "End its agent first, if that is idle (default: landing.close)" },
  purge: { type: "boolean", description: "Keep nothing: this cannot be undone" },
  only: onlyFlag,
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
    const named = new Map((await targetTasks(args)).map((task) => [task.id, task]));
    const covers = new Map<Task, Task[]>();
    for (const task of named.values()) covers.set(task, await coveredBy(task, args.only));
    const tasks = [...covers.values()].flat();
    const closes = (task: Task): boolean =>
      openAgentOf(task) !== null && (args.close || landingSettings(task.repo).close);
    const withLeads = new Map([...tasks.map(leadTask), ...tasks].map((task) => [task.id, task]));
    await stopBeforeRemoval(tasks, [...withLeads.values()].filter(closes), options);
    await requireAllRemovable(tasks, options);
    const removals = async function* (): AsyncGenerator<Removed> {
      for (const [own, members] of covers) {
        const all: Answered<Removed>[] = [];
        for await (const { task, removed: value } of removeEach(own, members, options)) {
          all[members.indexOf(task)] = { task, value };
          const { dropped, remarks } = value;
          if (dropped.length > 0)
            log.info(labelled(task, `Not kept, since they can be made again: ${dropped.join(", ")}`));
          remark(remarks.map((text) => labelled(task, text)));
          if (!args.json) print(labelled(task, renderRemoved(value)));
        }
        yield withSet(own, all);
      }
    };
    await answerEach(args, removals());
  },
});

type Shown = Pick<Removed, "name" | "branch" | "branch_deleted"> & { kept: { expires_at: string } | null };

export function renderRemoved({ name, branch, branch_deleted, kept }: Shown): string {
  const what = `Removed ${name}${branch && !branch_deleted ? `; its branch ${branch} stays` : ""}.`;
  return kept
    ? `${what} Undo until ${kept.expires_at.slice(0, 10)} with: wt restore ${name}`
    : `${what} Nothing is kept.`;
}
