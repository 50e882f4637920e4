// A group is some ordinary tasks in order: those of a goal, one task's counterparts in several repositories (a set),
// or rival attempts at one brief. A task is in one group at most, and stays in it when it is removed.

import { store } from "../platform/store/store.ts";
import { newId } from "./ids.ts";
import type { StoredTask } from "./tasks.ts";
import { editTask, selectTasks } from "./tasks.ts";

export type GroupKind = "goal" | "set" | "attempts";

/** `root` is the repo of its first task. Only a goal's name is unique there, and only a goal uses `parallel`. */
export type Group = { id: string; root: string; kind: GroupKind; name: string; title: string; parallel: number };
export type NewGroup = Pick<Group, "kind" | "name"> & { title?: string };

/** By name. */
export function groupsOf(root: string, kind: GroupKind): Group[] {
  return selectGroups("WHERE repo = ? AND kind = ? ORDER BY name", root, kind);
}

/** The task's group, if it has one of this kind. */
export function groupOf({ group }: Pick<StoredTask, "group">, kind: GroupKind): Group | undefined {
  return group === null ? undefined : selectGroups("WHERE id = ? AND kind = ?", group, kind)[0];
}

/** In order, whatever their repo and phase. */
export function membersOf({ id }: Pick<Group, "id">): StoredTask[] {
  return selectTasks(`WHERE "group" = ? ORDER BY position`, id);
}

/** Returns its id. Of a goal that exists, only the title changes. */
export function saveGroup(root: string, { kind, name, title = name }: NewGroup): string {
  const sql = `INSERT INTO groups (id, repo, kind, name, title) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (repo, name) WHERE kind = 'goal' DO UPDATE SET title = excluded.title RETURNING id`;
  return store().query<{ id: string }, string[]>(sql).all(newId(), root, kind, name, title)[0]?.id ?? "";
}

/** Numbers the tasks from 1, and returns their places. Call it in a transaction. */
export function formGroup(
  group: NewGroup,
  tasks: Pick<StoredTask, "id" | "root">[],
): Pick<StoredTask, "group" | "position">[] {
  const id = saveGroup(tasks[0]?.root ?? "", group);
  return tasks.map((task, index) => {
    const place = { group: id, position: index + 1 };
    editTask(task.id, place);
    return place;
  });
}

export function setParallel(id: string, parallel: number): void {
  store().run("UPDATE groups SET parallel = ? WHERE id = ?", [parallel, id]);
}

function selectGroups(clause: string, ...values: string[]): Group[] {
  return store()
    .query<Group, string[]>(`SELECT id, repo AS root, kind, name, title, parallel FROM groups ${clause}`)
    .all(...values);
}
