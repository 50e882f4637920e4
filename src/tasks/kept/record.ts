// What removing and restoring a task change in the store.

import type { Repo } from "../../git/repo.ts";
import { forgetOccupants } from "../../model/leases.ts";
import { deleteRecord, detailsOf, saveRecord } from "../../model/tasks.ts";
import { transaction } from "../../platform/store/store.ts";
import type { PendingRestore } from "../journal.ts";
import { freePortBlock } from "../ports.ts";
import type { Task } from "../task.ts";
import type { Kept } from "./shelf.ts";

export function noteRemoved({ record }: Kept): void {
  deleteRecord(record.path);
  forgetOccupants(record.path);
}

export function noteRestored(repo: Repo, kept: Kept, { name, path, branch }: PendingRestore): void {
  const ownsBranch = kept.record.ownsBranch || branch !== kept.record.branch;
  transaction(() =>
    saveRecord(
      repo.root,
      { ...kept.record, name, path, branch, ownsBranch, port: freePortBlock(kept.record.port) },
      kept.brief,
    ),
  );
}

/** The task's record, as its kept work holds it. */
export function recordToKeep(task: Task): Kept["record"] {
  return { ...detailsOf(task), name: task.name, path: task.path, port: task.port };
}
