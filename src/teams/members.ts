// Members are ordinary tasks. The coordinator is whoever works outside every task.

import { locate, mainCheckout, type Repo } from "../git/repo.ts";
import { stateOf } from "../model/agent-state.ts";
import { allSessions, type Session, sessionsOf } from "../model/sessions.ts";
import { refused } from "../platform/errors.ts";
import { findTask, listTasks, type Task } from "../tasks/task.ts";
import { COORDINATOR } from "./team.ts";
import type { Topology } from "./topology/schema.ts";

/** The members whose tasks still exist, in the topology's order. */
export function memberTasks(repo: Repo, topology: Topology): Task[] {
  const tasks = listTasks(repo);
  return topology.agents.flatMap(
    ({ name }) => tasks.find((task) => task.name === name && isMember(task, topology)) ?? [],
  );
}

/** A later task that has only taken a member's name is none. */
export function isMember({ name, member }: Task, topology: Topology | null): boolean {
  return member !== false && !!topology?.agents.some((agent) => agent.name === name);
}

/** Who acts from this folder: the task around it, else the task whose agent started this process, else the coordinator. */
export function actorAt(repo: Repo, folder: string): string {
  const worktree = locate(folder)?.worktree;
  const { WT_NAME, WT_REPO } = process.env;
  // In a bare clone the main checkout is a linked worktree too.
  const main = mainCheckout(repo);
  const tasks = listTasks(repo).filter(({ path }) => path !== main);
  const task =
    tasks.find(({ path }) => path === worktree) ?? tasks.find(({ name }) => name === WT_NAME && WT_REPO === repo.root);
  return task?.name ?? COORDINATOR;
}

/** `deed` completes "Only the coordinator …". */
export function requireCoordinator(actor: string, deed: string): void {
  if (actor === COORDINATOR) return;
  throw refused(
    "not-coordinator",
    `Only the coordinator ${deed}, and you are in the task ${actor}.`,
    `Ask it with: wt mail send --to ${COORDINATOR}`,
  );
}

/** The open sessions of a member or the coordinator, the latest first. */
export function openSessionsOf(repo: Repo, name: string): Session[] {
  const task = findTask(repo, name);
  const main = mainCheckout(repo);
  const inMainCheckout = (session: Session): boolean =>
    session.repo === repo.root && (session.worktree ?? main) === main;
  const sessions = name === COORDINATOR ? allSessions().filter(inMainCheckout) : task ? sessionsOf(task) : [];
  return sessions.filter((session) => stateOf(session) !== "exited");
}
