// A set is one piece of work in several repositories: an ordinary task in each, and one agent for them all. That agent
// belongs to the lead, which is the first member that has not been removed.

import { basename } from "node:path";
import { groupOf, membersOf } from "./groups.ts";
import type { StoredTask } from "./tasks.ts";
import { selectTasks } from "./tasks.ts";

/** In order, removed ones too; none for a task that is in no set. */
export function setRecords(task: Pick<StoredTask, "group">): StoredTask[] {
  const set = groupOf(task, "set");
  return set ? membersOf(set) : [];
}

/** The rest of its set, less those that have been removed. */
export function othersInSet(task: Pick<StoredTask, "id" | "group">): StoredTask[] {
  return setRecords(task).filter(({ id, phase }) => id !== task.id && phase === "open");
}

export function isInSet(task: Pick<StoredTask, "group">): boolean {
  return groupOf(task, "set") !== undefined;
}

/** The task whose agent works in this one: itself, unless it follows in a set. */
export function leadOf(task: StoredTask): StoredTask {
  const lead = task.phase === "open" && setRecords(task).find(({ phase }) => phase === "open");
  return lead && lead.id !== task.id ? lead : task;
}

/** The open members of this task's set, itself included, for a caller that has only its id. */
export function openMembersAround(id: string): StoredTask[] {
  const set = `SELECT groups.id FROM tasks JOIN groups ON groups.id = "group" WHERE tasks.id = ? AND kind = 'set'`;
  return selectTasks(`WHERE "group" = (${set}) AND phase = 'open' ORDER BY position`, id);
}

/** What tells a member from the others in a message: its repository's name. */
export function memberLabel(task: Pick<StoredTask, "group" | "root">): string {
  const name = basename(task.root);
  const isShared = setRecords(task).some(({ root }) => root !== task.root && basename(root) === name);
  return isShared ? task.root : name;
}

/** The variable for each of these repositories, such as WT_SET_WEB_APP. No two are the same. Pure. */
export function variableNames(roots: string[]): string[] {
  const names: string[] = [];
  for (const root of roots) {
    const words = basename(root, ".git").match(/[A-Za-z0-9]+/g) ?? ["repo"];
    const wanted = `WT_SET_${words.join("_").toUpperCase()}`;
    let name = wanted;
    for (let count = 2; names.includes(name); count++) name = `${wanted}_${count}`;
    names.push(name);
  }
  return names;
}

/** Where each member is: in a variable of its own, and on a line of WT_SET. */
export function setVariables(
  members: StoredTask[],
  folderOf: (member: StoredTask) => string | null | undefined,
): Record<string, string | undefined> {
  if (members.length === 0) return {};
  const folders = members.map((member) => folderOf(member) ?? undefined);
  const own = variableNames(members.map(({ root }) => root)).map((name, index) => [name, folders[index]]);
  return { ...Object.fromEntries(own), WT_SET: folders.filter(Boolean).join("\n") };
}
