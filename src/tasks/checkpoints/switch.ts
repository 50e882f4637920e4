// The one step behind undo and redo: save the present state, then make the worktree that of a checkpoint. No saved
// state is let go of unless an undo could still reach it.

import type { Repo } from "../../git/repo.ts";
import { agentState } from "../../model/agent-state.ts";
import { takeLease } from "../../model/leases.ts";
import { changeTask, editTask, type TaskEdit } from "../../model/tasks.ts";
import { turnNumbers } from "../../model/turns.ts";
import { asWtError, failed, messageOf, refused } from "../../platform/errors.ts";
import { clearPending, notePending } from "../journal.ts";
import { type Task, taskWithId } from "../task.ts";
import { nextMarks } from "./marks.ts";
import { lockReach, type TaskSite } from "./reach.ts";
import { prepareRestore, type Rewound } from "./restore.ts";
import { type Checkpoint, type Destination, isSameState, type Log, readLog, readSaved, writeLog } from "./store.ts";

/** What became of one worktree. */
export type SwitchedPart = Rewound & { site: TaskSite; from: Checkpoint; to: Checkpoint };

/**
 * `others` are the other members of its set, and `unreached` those of them that the checkpoint lacks. `isKept` says
 * that what was there is new, and that a later redo brings it back.
 */
export type Switched = { own: SwitchedPart; others: SwitchedPart[]; unreached: TaskSite[]; isKept: boolean };

/**
 * The caller holds the task's lock. `choose` is asked once nothing else can change the log, and may throw. `edit` is
 * made before any file changes.
 */
export async function switchState(
  task: Task,
  choose: (log: Log) => Destination,
  edit: TaskEdit = {},
): Promise<Switched> {
  requireAgentAtRest(task);
  using held = new DisposableStack();
  // A turn that begins from here on waits for this lock before it does anything.
  const reach = held.use(await lockReach(task));
  const sites = [task, ...reach.others];
  for (const site of sites) held.use(takeLease(site, "write", "wt undo"));
  const log = readLog(task);
  const destination = choose(log);
  const takenAt = Date.now();
  const present = await reach.capture({ durable: true });
  const [now, then] = [present, destination.checkpoint].map((name) => readSaved<Checkpoint>(task, name).others);
  const prepare = async (site: TaskSite, names: { from: string; to: string }): Promise<() => Promise<SwitchedPart>> => {
    const restoration = held.use(await prepareRestore(site, names, takenAt));
    const [from, to] = [readSaved<Checkpoint>(site, names.from), readSaved<Checkpoint>(site, names.to)];
    return async () => {
      const restored = await restoration.apply();
      // A sync since then has been taken back too.
      const fork = from.fork === to.fork ? undefined : to.fork;
      changeTask(site.id, destination.kind === "undo" ? "undone" : "redone", `at ${to.head?.slice(0, 7)}`, { fork });
      return { ...restored, site, from, to };
    };
  };
  const applyOwn = await prepare(task, { from: present, to: destination.checkpoint });
  const applyOthers: (typeof applyOwn)[] = [];
  for (const other of reach.others) {
    const [from, to] = [now?.[other.id], then?.[other.id]];
    if (from && to) applyOthers.push(await prepare(other, { from, to }));
  }
  for (const site of sites) requireAgentAtRest(site);

  const saved = { checkpoint: present, undone: log.undone, turns: turnNumbers(task).size };
  const isUndo = destination.kind === "undo" && !log.unfinished;
  const reachable = [...log.turns.map(({ before }) => before), ...log.replaced.map(({ checkpoint }) => checkpoint)];
  const isSame = (name: string): boolean =>
    isSameState(task, name, present) &&
    reach.others.every((other) => {
      const [theirs, ours] = [readSaved<Checkpoint>(task, name).others?.[other.id], now?.[other.id]];
      return theirs && ours && isSameState(other, theirs, ours);
    });
  const isKept = isUndo || !reachable.some((name) => name && isSame(name));
  const replaced = isUndo ? [...log.replaced, saved] : isKept ? [saved, ...log.replaced] : log.replaced;
  for (const marks of log.turns.filter((each) => !each.after && !nextMarks(log, each, each.at)))
    Object.assign(marks, { after: present, late: true });
  writeLog(task, { ...log, replaced, unfinished: destination }, { durable: true });

  for (const { id } of sites) editTask(id, edit);
  notePending(task.repo, task.name, { change: "undo", task: task.id });
  try {
    const [own, others] = [await applyOwn(), [] as SwitchedPart[]];
    for (const apply of applyOthers) others.push(await apply());
    const left = destination.kind === "redo" ? replaced.slice(0, -1) : replaced;
    writeLog(task, { ...log, replaced: left, undone: destination.undone, unfinished: null }, { durable: true });
    return { own, others, unreached: reach.others.filter(({ id }) => !then?.[id]), isKept };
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
function requireAgentAtRest(task: TaskSite): void {
  const state = agentState(task);
  if (state !== "working" && state !== "waiting") return;
  throw refused(
    "in-use",
    `The agent of "${task.name}" is ${state === "waiting" ? "waiting for an answer" : "working"}.`,
    `Let its turn end, or end it with: wt stop ${task.name}`,
  );
}
