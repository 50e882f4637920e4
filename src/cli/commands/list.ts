import type { Repo } from "../../git/repo.ts";
import { agentState, BY_URGENCY } from "../../model/agent-state.ts";
import type { AgentState } from "../../model/sessions.ts";
import { usage } from "../../platform/errors.ts";
import { knownRepos } from "../../tasks/repos.ts";
import { readStates, statusOf, type TaskStatus } from "../../tasks/status/status.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { renderTable } from "../kit/table.ts";
import { targetRepo } from "../kit/target.ts";
import { TASK_COLUMNS, taskCells } from "../task-table.ts";

type Listed = TaskStatus & { agent_state: AgentState | null };

const NO_TASKS = 'No tasks yet. Start one with: wt new <name> -p "<brief>"';

export default command({
  description: "List the tasks, what their agents are doing, and how each stands against its base",
  examples: ["wt list", "wt list --all --watch"],
  args: {
    all: { type: "boolean", description: "Of every repo in `wt repos`" },
    hosts: { type: "boolean", description: "Of every repo, here and on every host in `wt hosts`" },
    watch: { type: "boolean", alias: "w", description: "Keep it up to date, waiting agents first, until Ctrl-C" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.watch && args.json)
      throw usage("conflict", "--watch never ends, and --json prints one document.", "Pass one of them.");
    if (args.hosts) return (await import("../on-host/list.ts")).listOnAllHosts(args);
    const pills = Boolean(process.env.CMUX_WORKSPACE_ID) && !args.watch;
    const read = async (): Promise<Listed[]> => readTasks(args.all ? knownRepos() : [await targetRepo(args)], pills);
    if (args.watch) {
      const { showLive } = await import("../kit/live.ts");
      await showLive(async () => {
        const tasks = (await read()).sort((a, b) => urgency(a) - urgency(b));
        return tasks.length > 0 ? renderTasks(tasks, args.all) : NO_TASKS;
      });
    }
    const tasks = await read();
    if (tasks.length === 0 && !args.json) return log.info(NO_TASKS);
    answer(args.json, tasks, () => renderTasks(tasks, args.all));
  },
});

async function readTasks(repos: Repo[], pills: boolean): Promise<Listed[]> {
  const tasks: TaskStatus[] = [];
  for (const repo of repos) {
    const states = await readStates(repo);
    if (pills) await (await import("../../tasks/pills.ts")).refreshPills(repo, states);
    tasks.push(...states.map(statusOf));
  }
  return tasks.map((task) => ({ ...task, agent_state: agentState(task.path) }));
}

function urgency({ agent_state: state }: Listed): number {
  return state ? BY_URGENCY.indexOf(state) : BY_URGENCY.length;
}

function renderTasks(tasks: Listed[], withRepo: boolean): string {
  const from = withRepo ? 0 : 1;
  return renderTable(
    TASK_COLUMNS.slice(from),
    tasks.map((task) => taskCells(task).slice(from)),
  );
}
