import { reclaimPackedRefs } from "../git/packed-refs.ts";
import type { Repo } from "../git/repo.ts";
import { messageOf } from "../platform/errors.ts";
import { acquireLock, tryLock } from "../platform/lock.ts";
import { requireWritableState } from "../platform/store/store.ts";
import { undoCreate } from "./create/undo.ts";
import { claimantOf, clearPending, isBeingRehearsed, pendingNames, readAbandoned, taskLockPath } from "./journal.ts";
import { settleRemoval } from "./kept/keep.ts";
import { finishRestore } from "./kept/put-back.ts";
import { followParents } from "./stack.ts";

/** Takes a task's lock, first settling whatever a dead command left of it, or of one that was to take its name. */
export async function lockTask(repo: Repo, name: string): Promise<Disposable> {
  requireWritableState();
  for (;;) {
    using held = new DisposableStack();
    held.use(await acquireLock(taskLockPath(repo, name)));
    const claimant = claimantOf(repo, name);
    if (claimant === undefined) {
      await settle(repo, name);
      return held.move();
    }
    held.dispose();
    using _settled = await lockTask(repo, claimant);
  }
}

/** Finishes or undoes every change whose command died. Returns what it did, as remarks, and never throws. */
export async function recoverRepo(repo: Repo): Promise<string[]> {
  const remarks: string[] = [];
  // Git works either way, so where this cannot be written it is left to a later command.
  await reclaimPackedRefs(repo).catch(() => {});
  for (const name of pendingNames(repo)) {
    try {
      requireWritableState();
      using lock = tryLock(taskLockPath(repo, name));
      const outcome = lock && (await settle(repo, name));
      if (outcome) remarks.push(outcome);
    } catch (error) {
      remarks.push(`An interrupted change to "${name}" is still unfinished: ${messageOf(error)}`);
    }
  }
  return remarks;
}

async function settle(repo: Repo, name: string): Promise<string | null> {
  if (isBeingRehearsed(repo, name)) return null;
  const pending = await readAbandoned(repo, name);
  let outcome: string | null = null;
  if (pending?.change === "create") {
    const undone = await undoCreate(repo, pending, "unless-checked-out");
    outcome = undone
      ? `Undid the interrupted creation of "${name}".`
      : `Kept "${name}", whose creation was interrupted. Its set-up has not run.`;
  } else if (pending?.change === "remove") {
    outcome = `${(await settleRemoval(repo, pending.id)) ? "Finished" : "Undid"} the interrupted removal of "${name}".`;
  } else if (pending?.change === "rename") {
    const { settleRename } = await import("./rename.ts");
    outcome = `${(await settleRename(repo, pending)) ? "Finished" : "Undid"} the interrupted renaming of "${name}".`;
  } else if (pending?.change === "restore") {
    const failure = await finishRestore(repo, pending);
    outcome = failure
      ? `Undid the interrupted restore of "${name}". ${failure.message}`
      : `Finished the interrupted restore of "${name}".`;
  } else if (pending?.change === "undo") {
    outcome = await (await import("./checkpoints/switch.ts")).finishSwitch(repo, pending.task);
  } else if (pending?.change === "update") {
    const { settleUpdate } = await import("./update-checkout.ts");
    const { undone, conflicts, remarks } = await settleUpdate(repo, pending);
    const update = `interrupted update of ${pending.branch ?? "a checkout"}`;
    const ending =
      conflicts.length > 0 ? `The ${update} met a conflict.` : `${undone ? "Undid" : "Finished"} the ${update}.`;
    outcome = [ending, ...remarks].join(" ");
  }
  if (pending?.change === "remove" || pending?.change === "restore") await followParents(repo);
  clearPending(repo, name);
  return outcome;
}
