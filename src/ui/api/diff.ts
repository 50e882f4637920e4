// `wt diff`, its `--turn`, and `wt compare --diff`, as data for the page.

import { hunksBetween, readFileDiffs } from "../../git/file-diffs.ts";
import type { Scratch } from "../../git/snapshot.ts";
import { changeOfTurn } from "../../tasks/checkpoints/history.ts";
import { ownSpan } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { treesToCompare } from "../../workflow/attempts/difference.ts";
import type { Diff, Input } from "../protocol.ts";
import { type Context, taskAt } from "./context.ts";
import { changedPaths, lastLook, scratchWithLook } from "./last-look.ts";

/** With `only`, files at other paths are none of the task's doing. */
type Range = { range: string[]; remarks: string[]; only?: Set<string> };

export async function diffViewOf(key: Input<"diff">, context: Context): Promise<Diff> {
  const task = taskAt(key, context);
  using scratch = scratchWithLook(task);
  const { range, remarks, only } = await rangeOf(task, key, scratch, context);
  const files = await readFileDiffs(task.repo.root, range, scratch.env);
  return {
    files: files.filter(({ path, from }) => !only || only.has(path) || only.has(from ?? "")),
    tree: range[1] ?? "",
    lookedAt: lastLook(task)?.at ?? null,
    remarks,
  };
}

export async function hunksOf(key: Input<"hunks">, context: Context): Promise<string> {
  const task = taskAt(key, context);
  using scratch = scratchWithLook(task);
  // This makes the blobs of uncommitted files again.
  await rangeOf(task, key, scratch, context);
  return await hunksBetween(task.repo.root, key.blobs, scratch.env);
}

async function rangeOf(task: Task, key: Input<"diff">, scratch: Scratch, context: Context): Promise<Range> {
  if (key.turn !== undefined) return changeOfTurn(task, key.turn, scratch);
  if (key.versus !== undefined) {
    const { trees, remarks } = await treesToCompare([taskAt({ ...key, id: key.versus }, context), task], scratch);
    return { range: [...trees, "--"], remarks };
  }
  const span = await ownSpan(await readState(task), scratch);
  const isOff = !task.missing && task.checkoutBranch !== task.branch;
  const remarks = isOff
    ? [`HEAD is off ${task.branch}. These are the folder's files, but only that branch would land.`]
    : [];
  const look = key.since ? lastLook(task) : null;
  if (!look) return { range: [...span, "--"], remarks };
  const only = new Set([...look.paths, ...(await changedPaths(task, span, scratch))]);
  return { range: [look.tree, span[1], "--"], remarks, only };
}
