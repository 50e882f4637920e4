// One tmux session with a window for the coordinator, each member and the watcher. What is there already stays.

import { mainCheckout, type Repo } from "../../git/repo.ts";
import { occupantsOf } from "../../model/leases.ts";
import { toolPath } from "../../platform/paths.ts";
import { openWindow, windowNames } from "../../rows/tmux/index.ts";
import { findInstalled, planLaunch } from "../../sessions/launcher.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { type Task, taskEnvironment } from "../../tasks/task.ts";
import { readyMember } from "../init/init.ts";
import { memberTasks } from "../members.ts";
import { COORDINATOR, mailRoot } from "../team.ts";
import type { NotifyMode, Topology } from "../topology/schema.ts";
import { fillPlaceholders } from "./command-line.ts";
import { readTmuxFile, type TmuxConfig, tmuxConfigOf, type Window, writeTmuxFile } from "./config.ts";
import { tryWatchLock } from "./watch.ts";

export type UpOptions = {
  session?: string;
  mode?: NotifyMode;
  coordinatorCommand?: string;
  agentCommand?: string;
  watch: boolean;
};

/** `external`: it has a target of its own. `busy`: an agent is already at work in its task. */
export type UpWindow = Window & { state: "started" | "open" | "external" | "busy" };
export type TeamSession = { session: string; windows: UpWindow[]; watching: boolean };

/** No task's name starts with an underscore. */
export const WATCH_WINDOW = "_watch";

export async function teamUp(repo: Repo, topology: Topology, options: UpOptions): Promise<TeamSession> {
  const root = mailRoot(repo, topology);
  const [declared, file] = [tmuxConfigOf(topology), readTmuxFile(root)];
  const session = options.session ?? declared.session ?? file.session ?? (await defaultSession(repo));
  const seats = [
    { name: COORDINATOR, path: mainCheckout(repo), task: null },
    ...memberTasks(repo, topology).flatMap((task) => (task.missing ? [] : { ...task, task })),
  ];
  const windows: UpWindow[] = [];
  for (const { name, path, task } of seats) {
    const external = externalTarget(name, declared, file);
    const isOpen = !external && (await windowNames(session))?.includes(name);
    const isBusy = task !== null && occupantsOf(task).length > 0;
    const state = external ? "external" : isOpen ? "open" : isBusy ? "busy" : "started";
    if (state === "started") {
      const command = task
        ? await memberCommand(task, topology, options)
        : await coordinatorCommand(repo, topology, options);
      await openWindow(repo, session, { name, path }, command);
    }
    windows.push({ name, target: external ?? `${session}:${name}`, cwd: path, state });
  }
  writeTmuxFile(root, session, options.mode ?? declared.mode, windows);
  // The window first: trying the lock could turn away a watcher that is just starting.
  const watched = (await windowNames(session))?.includes(WATCH_WINDOW) || isWatched(repo);
  if (options.watch && !watched) {
    const watch = [toolPath("wt"), "team", "watch", "--repo", repo.root];
    // The shell that follows a window's command would keep a stopped watcher's name in use.
    await openWindow(repo, session, { name: WATCH_WINDOW, path: repo.root }, [
      "/bin/sh",
      "-c",
      '"$@"; tmux kill-pane -t "$TMUX_PANE"',
      "sh",
      ...watch,
    ]);
  }
  return { session, windows, watching: options.watch || watched };
}

/** The file also lists the windows of the last `up`, which are not the person's own choices. */
function externalTarget(name: string, declared: TmuxConfig, file: TmuxConfig): string | undefined {
  return declared.targets[name] ?? (file.targets[name] === `${file.session}:${name}` ? undefined : file.targets[name]);
}

/** Another repo with the same folder name may have a team too. */
async function defaultSession(repo: Repo): Promise<string> {
  const name = `mwa-${repo.slug}`;
  return (await windowNames(name)) ? `${name}-${Bun.hash.crc32(repo.root).toString(16)}` : name;
}

async function memberCommand(
  task: Task,
  { agents, tmux: { agent_command } }: Topology,
  options: UpOptions,
): Promise<string[]> {
  const line = agents.find(({ name }) => name === task.name)?.tmux_command ?? options.agentCommand ?? agent_command;
  if (line === undefined) return [toolPath("wt"), "run", "--repo", task.repo.root, "--", task.name];
  await readyMember(task);
  const variables = Object.entries(taskEnvironment(task)).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  return ["env", ...variables, ...shellCommand(line, task.repo, task.name, task.path)];
}

/** With no agent installed, the window is a shell. */
async function coordinatorCommand(repo: Repo, topology: Topology, options: UpOptions): Promise<string[]> {
  const line = options.coordinatorCommand ?? topology.tmux.coordinator_command;

  if (line !== undefined) return shellCommand(line, repo, COORDINATOR, mainCheckout(repo));
  const { agent, model = null, agent_args } = taskSettings(repo);
  const installed = agent !== "none" && (await findInstalled(agent));
  if (!installed) return [];
  const { argv, env } = planLaunch(installed, { cwd: mainCheckout(repo), model, args: agent_args[agent] ?? [] });
  return ["env", `PATH=${env.PATH}`, ...argv];
}

function shellCommand(line: string, repo: Repo, name: string, worktree: string): string[] {
  return ["/bin/sh", "-c", fillPlaceholders(line, { repo: repo.root, agent: name, recipient: name, worktree })];
}

function isWatched(repo: Repo): boolean {
  using lock = tryWatchLock(repo);
  return lock === null;
}
