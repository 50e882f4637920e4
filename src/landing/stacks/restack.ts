// Brings several tasks up to date, parents first, each with its own commits alone. Each ends up wholly on its base or as
// it was: a conflict is backed out of, and only the tasks on top of that one wait for it.

import { openOperation } from "../../git/operation.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { takeLease } from "../../model/leases.ts";
import { asWtError, explained } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { baseUpstream } from "../../tasks/base.ts";
import { fetchBase } from "../../tasks/fetch.ts";
import { followParents } from "../../tasks/stack.ts";
import { isTrunk, parentName, parentsFirst, readParents } from "../../tasks/stacks/shape.ts";
import { isFinished } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import { readCourse, requireAtRest, type Synced, takeInBase } from "../../tasks/sync.ts";
import { refreshTask, type Task, taskWithId } from "../../tasks/task.ts";
import { liftChildren } from "./lift.ts";

/** As `--json` prints it. `held`: it waits for a task under it. `skipped`: its worktree is in use or not clean. */
export type Restacked = Pick<Synced, "name" | "method" | "updated"> & {
  outcome: "synced" | "level" | "landed" | "skipped" | "conflict" | "held" | "failed";
  base: string | null;
  commit: string | null;
  conflicts: string[];
  /** Why it is not on its base, and what to do. */
  reason: string | null;
  remarks: string[];
};

export type RestackRequest = {
  method: Synced["method"];
  fetch: boolean;
  /** Is given each task that `attempt` would restack, and may get a conflict resolved. */
  around: (task: Task, attempt: () => Promise<Restacked>) => Promise<Restacked>;
  signal?: AbortSignal;
};

export async function* restack(repo: Repo, given: Task[], request: RestackRequest): AsyncGenerator<Restacked> {
  const { method, around, signal } = request;
  await followParents(repo);
  const before = await readRefs(repo);
  const tasks = new Map(given.filter((task) => !isTrunk(task, before)).map((task) => [task.name, task]));
  const fetched = new Set<string | null>();
  /** By the name of each task whose branch is yet to move: the one that must be seen to first. */
  const stopped = new Map<string, string>();
  for (const name of parentsFirst(readParents(repo, before), [...tasks.keys()])) {
    signal?.throwIfAborted();
    const task = taskWithId(repo, tasks.get(name)?.id ?? null);
    if (!task) continue;
    const refs = await readRefs(repo);
    const cause = stopped.get(parentName(task, refs) ?? "");
    if (cause !== undefined) {
      stopped.set(name, cause);
      yield { ...untouched(task, method), outcome: "held", reason: `It waits for ${cause}.` };
      continue;
    }
    const side = baseUpstream(repo, refs, task.base) ?? task.base;
    const remarks = (request.fetch && !fetched.has(side) && (await fetchBase(repo, refs, task.base))) || [];
    fetched.add(side);
    const result = await around(task, () => restackOne(refreshTask(task), method)).catch((error: unknown) => {
      signal?.throwIfAborted();
      const outcome = asWtError(error).details.exit === "refused" ? ("skipped" as const) : ("failed" as const);
      return { ...untouched(task, method), outcome, reason: explained(error) };
    });
    if (result.outcome === "conflict" || openOperation(task)) stopped.set(name, name);
    yield { ...result, remarks: [...remarks, ...result.remarks] };
  }
}

async function restackOne(task: Task, method: Synced["method"]): Promise<Restacked> {
  using _lease = takeLease(task, "write", "wt sync");
  await requireAtRest(task);
  const blank = untouched(task, method);
  const state = await readState(task);
  // Its head stays the one that landed, which is how its removal knows that nothing would be lost.
  if (await isFinished(state)) {
    const { base, tip } = state.standing;
    const place = { base: base?.name ?? null, commit: tip?.commit ?? null };
    return { ...blank, ...place, outcome: "landed", remarks: await liftChildren(task) };
  }
  const { synced, conflicts, remarks } = await takeInBase(task, await readCourse(task), method, {
    backsOut: true,
    expectsDrop: state.parent !== null,
  });
  if (conflicts.length === 0) return { ...blank, ...synced, outcome: synced.updated ? "synced" : "level", remarks };
  const reason = `It conflicts with ${synced.base} in ${listSome(conflicts)}. Resolve that with: wt sync ${task.name}; or pass --fix.`;
  return { ...blank, ...synced, outcome: "conflict", conflicts, reason, remarks };
}

function untouched({ name, base }: Task, method: Synced["method"]): Restacked {
  return {
    name,
    outcome: "level",
    base,
    method,
    updated: false,
    commit: null,
    conflicts: [],
    reason: null,
    remarks: [],
  };
}
