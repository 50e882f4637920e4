// A team is a confirmed topology. Its members are ordinary tasks, known by name.
import { join } from "node:path";
import { failed } from "../platform/errors.ts";
import { locate, type Repo } from "../platform/repo.ts";
import { store } from "../platform/store/store.ts";
import { listTasks, type Task } from "../tasks/task.ts";
import type { Topology } from "./topology/schema.ts";

export const COORDINATOR = "coordinator";
export const DEFAULT_MAIL_FOLDER = ".mwa";

export function findTopology(repo: Repo): Topology | null {
  const row = store().query<{ topology: string }, [string]>("SELECT topology FROM teams WHERE repo = ?").get(repo.root);
  return row && JSON.parse(row.topology);
}

export function requireTopology(repo: Repo): Topology {
  const topology = findTopology(repo);
  if (topology) return topology;
  throw noTeam(repo);
}

export function noTeam(repo: Repo): Error {
  return failed(
    "no-team",
    `${repo.id} has no team.`,
    "Draft one with wt team propose, then: wt team init --topology FILE",
  );
}

export function rememberTopology(repo: Repo, topology: Topology): void {
  store().run("INSERT OR REPLACE INTO teams (repo, topology) VALUES (?, ?)", [repo.root, JSON.stringify(topology)]);
}

/** Where mail and memory are. A `.mwa` folder that other tools made serves without a topology. */
export function mailRoot(repo: Repo, topology: Topology | null = findTopology(repo)): string {
  return join(repo.root, topology?.signal_root ?? DEFAULT_MAIL_FOLDER);
}

/** The members whose tasks still exist, in the topology's order. */
export function memberTasks(repo: Repo, topology: Topology): Task[] {
  const tasks = listTasks(repo);
  return topology.agents.flatMap(({ name }) => tasks.find((task) => task.name === name) ?? []);
}

/** Who acts from this folder: the task around it, else the task whose agent started this process, else the coordinator. */
export function actorAt(repo: Repo, folder: string): string {
  const worktree = locate(folder)?.worktree;
  const { WT_NAME, WT_REPO } = process.env;
  const tasks = listTasks(repo);
  const task =
    tasks.find(({ path }) => path === worktree) ?? tasks.find(({ name }) => name === WT_NAME && WT_REPO === repo.root);
  return task?.name ?? COORDINATOR;
}
