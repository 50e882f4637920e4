import { keepGitOffline } from "../../git/environment.ts";
import { reuseGitConfig } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { selectTasks } from "../../model/tasks.ts";
import { usage } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { noteDisplayed } from "../../sessions/steering/requests.ts";
import { knownRepos } from "../../tasks/repos.ts";
import { readStates } from "../../tasks/status/status.ts";
import type { TaskLine } from "../../workflow/status/listing.ts";
import { readLines } from "../../workflow/status/listing.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { log, print, printJson } from "../kit/output.ts";
import { targetRepo } from "../kit/target.ts";
import { driverCells, renderTaskTable, taskColumns, taskRows } from "../task-table.ts";

const START_ONE = 'Start one with: wt new <name> -p "<brief>"';

export default command({
  description: "List the tasks with their status, whoever needs you first",
  examples: ["wt list", "wt list --all --watch"],
  skipsLogin: true,
  args: {
    all: { type: "boolean", description: "Of every repo in `wt repos`" },
    hosts: { type: "boolean", description: "Of every repo, here and on every host in `wt hosts`" },
    ports: { type: "boolean", description: "Show the ports that each task has" },
    watch: { type: "boolean", alias: "w", description: "Keep it up to date, until Ctrl-C" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.watch && args.json)
      throw usage("conflict", "--watch never ends, and --json prints one document.", "Pass one of them.");
    if (args.hosts) return (await import("../on-host/list.ts")).listOnAllHosts(args);
    const pills = Boolean(process.env.CMUX_WORKSPACE_ID) && !args.watch;
    const repos = async (): Promise<Repo[]> => (args.all ? knownRepos() : [await targetRepo(args)]);
    const read = async (): Promise<TaskLine[]> => readTasks(await repos(), pills);
    const none = async (): Promise<string> => `${await describeNone(await repos())}\n${START_ONE}`;
    if (args.watch) {
      const { showLive } = await import("../kit/live.ts");
      await showLive(async () => {
        const tasks = await read();
        return (await renderTasks(tasks, args.all, args.ports)) || none();
      });
    }
    const tasks = await read();
    if (args.json) return printJson(tasks);
    const table = await renderTasks(tasks, args.all, args.ports);
    if (table) print(table);
    else log.info(await none());
  },
});

export async function readTasks(repos: Repo[], pills: boolean): Promise<TaskLine[]> {
  keepGitOffline();
  reuseGitConfig();
  const tasks: TaskLine[] = [];
  for (const repo of repos) {
    const states = await readStates(repo);
    if (pills) await (await import("../../tasks/pills.ts")).refreshPills(repo, states);
    tasks.push(...(await readLines(repo, states)));
  }
  noteDisplayed(tasks);
  return tasks;
}

/** The driver is no task, and so is not in the JSON, but it can need a person as much as any. */
export async function renderTasks(tasks: TaskLine[], withRepo: boolean, ports: boolean): Promise<string> {
  const from = withRepo ? 0 : 1;
  const drivers = withRepo ? (await import("../../sessions/driver.ts")).waitingDrivers() : [];
  const rows = [...drivers.map(driverCells), ...taskRows(tasks, ports).map((cells) => cells.slice(from))];
  return rows.length > 0 ? renderTaskTable(taskColumns(ports).slice(from), rows) : "";
}

/** What to say in place of an empty table, which must not read as if landed or moved work had never been. */
export async function describeNone(repos: Repo[]): Promise<string> {
  const { sentToHosts } = await import("../../tasks/absence.ts");
  const moves = repos
    .flatMap((repo) => [...sentToHosts(repo)])
    .map(([host, names]) => `Moved to ${host}: ${listSome(names)}. See: wt -H ${host} list`);
  const isNew = repos.every(({ root }) => selectTasks("WHERE repo = ? LIMIT 1", root).length === 0);
  return [isNew ? "No tasks yet." : "No task is open here.", ...moves].join("\n");
}
