// The one meaning of "uncommitted". What git lists is work, or what the task's set-up left, or a note.

import { join } from "node:path";
import type { Change } from "../git/changes.ts";
import { readChanges } from "../git/changes.ts";
import type { TaskRecord } from "../model/tasks.ts";
import { fingerprintOf } from "./included.ts";
import { isNotePath } from "./scope.ts";

/** Only `work` keeps a task from landing, being synced or being removed, and only `work` is committed by a job. */
export type Uncommitted = { work: Change[]; setUp: Change[]; notes: Change[] };

export async function readUncommitted(task: TaskRecord): Promise<Uncommitted> {
  return classifyChanges(task, await readChanges(task.path));
}

export function classifyChanges(task: TaskRecord, changes: Change[]): Uncommitted {
  const {
    work = [],
    setUp = [],
    notes = [],
  } = Object.groupBy(changes, ({ path, state, stagedBlobs }) => {
    const isStaged = stagedBlobs.length > 0 || !/^[.?]/.test(state);
    if (!isStaged && isAsSetUp(task, path)) return "setUp";
    return state === "??" && isNotePath(path) ? "notes" : "work";
  });
  return { work, setUp, notes };
}

/** The file was copied in or written by `.wt-setup`, and is unchanged since. */
export function isAsSetUp({ path, baseline }: TaskRecord, file: string): boolean {
  return Object.hasOwn(baseline, file) && baseline[file] === fingerprintOf(join(path, file));
}

/** A rename counts under both names. Sorted. */
export function pathsOf(changes: Change[]): string[] {
  return [...new Set(changes.flatMap(({ path, from }) => (from ? [path, from] : path)))].sort();
}
