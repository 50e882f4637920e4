import { reviveDaemon } from "../../daemon/control.ts";
import { EXIT, usage } from "../../platform/errors.ts";
import { printable } from "../../platform/text.ts";
import { type Resumed, resumeTask, wasLeftOpen } from "../../sessions/steering/resume.ts";
import { knownRepos } from "../../tasks/repos.ts";
import { leadTask } from "../../tasks/set.ts";
import { listTasks } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTasksArgument, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { remark, targetRepo, targetTasks } from "../kit/target.ts";

const SAID: Record<Resumed["agent"], string> = {
  started: "its agent has started",
  running: "its agent is running already",
  none: "it has no agent",
  failed: "its agent did not start",
};

export default command({
  description: "Bring back tasks' rows and agents, and the daemon, as after a reboot",
  details:
    "Each agent resumes its conversation, and is given the messages that were held for it. The daemon starts if it died, if jobs are queued, or if a task is on autopilot.",
  examples: ["wt resume --all", "wt resume cart tax"],
  args: {
    name: optionalTasksArgument,
    all: { type: "boolean", description: "Every repo's tasks that had a row, unless their agent was ended on purpose" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.all && args.name.length > 0) throw usage("conflict", "--all takes no names.", "Pass one or the other.");
    const repos = !args.all ? [] : args.repo === undefined ? knownRepos() : [await targetRepo(args)];
    const chosen = args.all ? repos.flatMap(listTasks).filter(wasLeftOpen) : (await targetTasks(args)).map(leadTask);
    const tasks: Resumed[] = [];
    for (const task of chosen) tasks.push(await resumeTask(task));
    remark(tasks.flatMap(({ name, remarks }) => remarks.map((text) => `${name}: ${text}`)));
    const daemon = await reviveDaemon();
    answer(args.json, { tasks, daemon }, () => {
      const lines = tasks.map(
        ({ name, agent, row }) => `${name}: ${SAID[agent]}${row ? ` (${row.kind} row ${row.id})` : ""}`,
      );
      return (
        printable([...lines, ...(daemon === "started" ? ["Started the daemon"] : [])].join("\n")) || "Nothing to resume"
      );
    });
    return tasks.some(({ agent }) => agent === "failed") ? EXIT.failed : 0;
  },
});
