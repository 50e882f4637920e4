// The members of a set, as tasks with their worktrees.

import { type Repo, repoRootedAt } from "../git/repo.ts";
import { reconcileRepo } from "../model/repos.ts";
import { isInSet, leadOf, memberLabel, setRecords } from "../model/sets.ts";
import type { StoredTask } from "../model/tasks.ts";
import { failed, WtError } from "../platform/errors.ts";
import { withTilde } from "../platform/paths.ts";
import { pendingNames } from "./journal.ts";
import { type Task, taskWithId } from "./task.ts";

/** Null if it has been deleted, or has moved and no command has been run there since. */
export function repoOfMember({ root }: Pick<StoredTask, "root">): Repo | null {
  const repo = repoRootedAt(root);
  return repo && reconcileRepo(repo);
}

export function liveMember(member: StoredTask): Task | undefined {
  const repo = member.phase === "open" ? repoOfMember(member) : null;
  return repo ? taskWithId(repo, member.id) : undefined;
}

/** The task alone, or those of its set that are there, in order. */
export function liveSet(task: Task): Task[] {
  const members = setRecords(task).flatMap((member) => (member.id === task.id ? task : (liveMember(member) ?? [])));
  return members.length > 0 ? members : [task];
}

/** What a command on this task covers. Throws if a member that was never removed cannot be found. */
export async function coveredBy(task: Task, only = false): Promise<Task[]> {
  if (only || !isInSet(task)) return [task];
  await recoverMembers(task);
  return setRecords(task).flatMap((member) => {
    if (member.id === task.id) return task;
    return member.phase === "open" ? requireMember(member) : [];
  });
}

/** Finishes what killed commands left half done in the set's repositories. */
export async function recoverMembers(task: StoredTask): Promise<void> {
  for (const repo of setRecords(task).flatMap((member) => repoOfMember(member) ?? []))
    if (pendingNames(repo).length > 0) await (await import("./recovery.ts")).recoverRepo(repo);
}

function requireMember(member: StoredTask): Task {
  const task = liveMember(member);
  if (task) return task;
  throw failed(
    "no-member",
    `"${member.name}" also has a part in ${withTilde(member.root)}, which cannot be found.`,
    "If it has moved, run wt list in it. To go on without it, pass --only.",
  );
}

/** The task that has this one's agent and row. */
export function leadTask(task: Task): Task {
  const lead = leadOf(task);
  return lead.id === task.id ? task : (liveMember(lead) ?? task);
}

/** The members have one name, so a failure says in which repository it was met. */
export function inMember<Result>(member: StoredTask, work: () => Promise<Result>): Promise<Result> {
  return inRepo(isInSet(member) ? memberLabel(member) : null, work);
}

export async function inRepo<Result>(label: string | null, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof WtError) || label === null) throw error;
    throw new WtError(`In ${label}: ${error.message}`, error.details, error.cause);
  }
}
