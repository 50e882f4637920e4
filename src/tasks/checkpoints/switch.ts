// The one step behind undo and redo: save the present state, then make the worktree that of a checkpoint. No saved
// state is let go of unless an undo could still reach it.

import type { Repo } from "../../git/repo.ts";
import { agentState } from "../../model/agent-state.ts";
import { holdersOf, takeLease } from "../../model/leases.ts";
import { changeTask, editTask, type TaskEdit } from "../../model/tasks.ts";
import { turnNumbers } from "../../model/turns.ts";
import { asWtError, failed, messageOf, refused } from "../../platform/errors.ts";
import { clearPending, notePending } from "../journal.ts";
import { type Task, taskWithId } from "../task.ts";
import { capture } from "./capture.ts";
import { nextMarks } from "./marks.ts";
import { prepareRestore, type Restored } from "./restore.ts";
import {
  type Checkpoint,
  type Destination,
  isSameState,
  type Log,
  lockCheckpoints,
  readLog,
  readSaved,
  writeLog,
} from "./store.ts";

/** `isKept` says that what was there is new, and that a later redo brings it back. */
export type Switched = Restored & { from: Checkpoint; to: Checkpoint; isKept: boolean };

/** The caller holds the task's lock. `choose` is asked once nothing else can change the log, and may throw. `edit` is made before any file changes. */
export async function switchState(
  task: Task,
  choose: (log: Log) => Destination,
  edit: TaskEdit = {},
): Promise<Switched> {
  requireAgentAtRest(task);
  using _lease = takeLease(task, "write", "wt undo");
  // A turn that begins from here on waits for this lock before it does anything.
  using _lock = await lockCheckpoints(task);
  const log = readLog(task);
  const destination = choose(log);
  const takenAt = Date.now();
  const present = await capture(task, { durable: true });
  using restoration = await prepareRestore(task, { from: present, to: destination.checkpoint }, takenAt);
  requireAgentAtRest(task);

  const saved = { checkpoint: present, undone: log.undone, turns: turnNumbers(task).size };
  const isUndo = destination.kind === "undo" && !log.unfinished;
  const reachable = [...log.turns.map(({ before }) => before), ...log.replaced.map(({ checkpoint }) => checkpoint)];
  const isKept = isUndo || !reachable.some((name) => name && isSameState(task, name, present));
  const replaced = isUndo ? [...log.replaced, saved] : isKept ? [saved, ...log.replaced] : log.replaced;
  for (const marks of log.turns.filter((each) => !each.after && !nextMarks(log, each, each.at)))
    Object.assign(marks, { after: present, late: true });
  writeLog(task, { ...log, replaced, unfinished: destination }, { durable: true });

  editTask(task.id, edit);
  notePending(task.repo, task.name, { change: "undo", task: task.id });
  try {
    const restored = await restoration.apply();
    const [from, to] = [readSaved<Checkpoint>(task, present), readSaved<Checkpoint>(task, destination.checkpoint)];
    // A sync since then has been taken back too.
    const fork = from.fork === to.fork ? undefined : to.fork;
    changeTask(task.id, destination.kind === "undo" ? "undone" : "redone", `at ${to.head?.slice(0, 7)}`, { fork });
    const left = destination.kind === "redo" ? replaced.slice(0, -1) : replaced;
    writeLog(task, { ...log, replaced: left, undone: destination.undone, unfinished: null }, { durable: true });
    return { ...restored, from, to, isKept };
  } catch (error) {
    const message = `The ${destination.kind} of "${task.name}" stopped half way: ${messageOf(error)}`;
    const next = `Nothing is lost. Fix that, then run it again, or: wt undo ${task.name} --redo`;
    throw failed(asWtError(error).details.code, message, next, error);
  } finally {
    clearPending(task.repo, task.name);
  }
}

/** For one whose command was killed. Returns what became of it, as a remark. */
export async function finishSwitch(repo: Repo, id: string): Promise<string | null> {
  const task = taskWithId(repo, id);
  const destination = task && !task.missing && readLog(task).unfinished;
  if (!task || !destination) return null;
  const what = `interrupted ${destination.kind} of "${task.name}"`;
  return await switchState(task, () => destination).then(
    () => `Finished the ${what}.`,
    (error) => `The ${what} is half done, so run it again. ${messageOf(error)}`,
  );
}

/** Unlike a lease, this also turns away the agent's own command. */
function requireAgentAtRest(task: Task): void {
  const state = agentState(task);
  const hasHelpers = holdersOf(task).some(({ session }) => session?.background && session.subagents.length > 0);
  if (state !== "working" && state !== "waiting" && !hasHelpers) return;
  throw refused(
    "in-use",
    `The agent of "${task.name}" is ${state === "waiting" ? "waiting for an answer" : "working"}.`,
    `Let its turn end, or end it with: wt stop ${task.name}`,
  );
}
