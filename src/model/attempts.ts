// Attempts are rivals: tasks that began at one commit with one brief, of which one is to land.

import { type Group, groupOf, groupsOf, membersOf } from "./groups.ts";
import type { StoredTask } from "./tasks.ts";

/** A name may be used again once all of its attempts are gone. It then means the live ones, or else the newest. */
export function attemptsNamed(root: string, name: string): StoredTask[] {
  const made = ([first]: StoredTask[]): string => first?.createdAt ?? "";
  const all = groupsOf(root, "attempts")
    .filter((group) => group.name === name)
    .map(membersOf)
    .sort((a, b) => made(b).localeCompare(made(a)));
  return all.find((members) => members.some(isOpen)) ?? all[0] ?? [];
}

/** Those of which at least one still has a worktree. */
export function openAttempts(root: string): Group[] {
  return groupsOf(root, "attempts").filter((group) => membersOf(group).some(isOpen));
}

/** Its rivals, removed ones included. None for any other task. */
export function otherAttempts(task: Pick<StoredTask, "id" | "group">): StoredTask[] {
  const group = groupOf(task, "attempts");
  return group ? membersOf(group).filter(({ id }) => id !== task.id) : [];
}

/** The name that it shares with its rivals, while one of them still has a worktree. */
export function openContest(task: Pick<StoredTask, "id" | "group">): string | undefined {
  return otherAttempts(task).some(isOpen) ? groupOf(task, "attempts")?.name : undefined;
}

export function areRivals(a: Pick<StoredTask, "group">, b: Pick<StoredTask, "group">): boolean {
  return a.group === b.group && groupOf(a, "attempts") !== undefined;
}

export function isOpen({ phase }: Pick<StoredTask, "phase">): boolean {
  return phase === "open";
}
