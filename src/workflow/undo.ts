// `wt undo` and its `--redo`: which state to go to, and what the person should know of it.

import { basename } from "node:path";
import { git } from "../git/git.ts";
import { standingLandings } from "../landing/landed.ts";
import { usualRoute } from "../landing/routes.ts";
import { landingSettings } from "../landing/settings.ts";
import { stateOf } from "../model/agent-state.ts";
import { followEvents, lastEventOf } from "../model/events.ts";
import { sessionsOf } from "../model/sessions.ts";
import { isAuthored, lastTurn, turnNumbers, turnsOf } from "../model/turns.ts";
import { failed } from "../platform/errors.ts";
import { counted, listSome } from "../platform/text.ts";
import { WHY_LEFT_OUT } from "../tasks/checkpoints/capture.ts";
import { historyOf, holderOfTurns, requireMarks } from "../tasks/checkpoints/history.ts";
import { type Destination, type Log, readLog } from "../tasks/checkpoints/store.ts";
import { type SwitchedPart, switchState } from "../tasks/checkpoints/switch.ts";
import { lockTask } from "../tasks/recovery.ts";
import { refreshTask, requireFolder, type Task } from "../tasks/task.ts";
import { contestOf } from "./attempts/standing.ts";
import { backgroundOf } from "./author.ts";
import { autopilotOf } from "./autopilot.ts";

/** What became of one worktree. `pushed` is the remote branches that still have a commit which this took off. */
export type UndoneIn = Pick<SwitchedPart, "restored" | "deleted" | "left_alone"> & {
  repo: string;
  head: string | null;
  previous_head: string | null;
  pushed: string[];
};

/**
 * As `--json` prints it. `turn` is null for a redo. `undone` is every turn whose work the task now lacks, and `others`
 * the other members of its set.
 */
export type Undone = UndoneIn & { name: string; turn: number | null; undone: number[]; others: UndoneIn[] };

/** A turn's record follows its last hook by a moment. */
const LAG_MS = 3000;

/** `wanted` is a turn's number, "last" for the last one that stands, or "redo". */
export async function undoTurn(
  named: Task,
  wanted: number | "last" | "redo",
): Promise<{ undone: Undone; remarks: string[] }> {
  const holder = holderOfTurns(named);
  await awaitRecord(holder);
  using _lock = await lockTask(holder.repo, holder.name);
  const task = refreshTask(holder);
  requireFolder(task);
  const settings = landingSettings(task.repo);
  const autopilot = autopilotOf(task, { settings, route: await usualRoute(task.repo, settings) });
  const turn = wanted === "redo" ? null : wanted === "last" ? lastStanding(task) : wanted;
  const hasRivals = contestOf(task).length > 0;
  const switched = await switchState(task, (log) => (turn === null ? redoOf(task, log) : undoOf(task, log, turn)), {
    ...(autopilot !== "off" && { autopilot: "off" }),
  });

  const history = historyOf(task);
  const since = history.find(({ n }) => n === turn)?.started_at;
  const own = await report(switched.own, since);
  const others = await Promise.all(switched.others.map((part) => report(part, since)));
  const remarks = [
    ...own.remarks,
    ...others.flatMap(({ result, remarks }) => remarks.map((remark) => `${basename(result.repo)}: ${remark}`)),
    ...switched.unreached.map(({ path }) => `The checkpoint holds nothing of ${path}, so that stays as it is.`),
    turn === null &&
      switched.isKept &&
      `What it replaced is kept too. To get back to that, repeat: wt undo ${task.name} --redo`,
    autopilot !== "off" && `Its autopilot is now off. To go on from here: wt set ${task.name} --autopilot ${autopilot}`,
    hasRivals && "Until then its rivals do not wait for it, and one that lands removes it.",
    backgroundOf(task) && "Its agent has a command running in the background, which may write again.",
  ].filter((remark) => typeof remark === "string");
  const undone = history.flatMap(({ n, undone }) => (undone ? n : []));
  return {
    undone: { name: task.name, turn, undone, ...own.result, others: others.map(({ result }) => result) },
    remarks,
  };
}

/** `since` is when the turn that was undone began. */
async function report(part: SwitchedPart, since: string | undefined): Promise<{ result: UndoneIn; remarks: string[] }> {
  const { site, from, to, restored, deleted, left_alone } = part;
  const pushed = await remotesWithDropped(part);
  const hasLanded =
    since !== undefined && (lastEventOf(site.id, "landed") ?? "") > since && standingLandings(site).length > 0;
  const remarks = [
    ...part.remarks,
    left_alone.length > 0 &&
      `Left alone: ${listSome(left_alone, 10)}. No checkpoint holds what is ignored, ${WHY_LEFT_OUT}.`,
    pushed.length > 0 && `Commits that this took off had been pushed, and stay on ${listSome(pushed)}.`,
    hasLanded && `"${site.name}" has landed since, and its base keeps that. To take it off: wt unland ${site.name}`,
  ].filter((remark) => typeof remark === "string");
  return {
    result: { repo: site.repo.root, head: to.head, previous_head: from.head, restored, deleted, left_alone, pushed },
    remarks,
  };
}

function lastStanding(task: Task): number {
  const history = historyOf(task).filter(isAuthored);
  const last = history.findLast(({ undone }) => !undone);
  if (last) return last.n;
  throw history.length === 0
    ? failed("no-turn", `"${task.name}" has had no turn to undo.`, `If its agent has worked, see: wt doctor`)
    : failed(
        "no-turn",
        `"${task.name}" has had ${counted(history.length, "turn")}, and none is left to undo.`,
        `Bring one back with: wt undo ${task.name} --redo`,
      );
}

function undoOf(task: Task, log: Log, n: number): Destination {
  const { marks, before } = requireMarks(task, log, n);
  return { kind: "undo", checkpoint: before, undone: [...marks.undone, marks.key, ...keysAfter(task, n)] };
}

function redoOf(task: Task, { replaced }: Log): Destination {
  const last = replaced.at(-1);
  if (!last)
    throw failed("no-redo", `"${task.name}" has no undo to take back.`, `See its turns: wt read ${task.name} --all`);
  return { kind: "redo", checkpoint: last.checkpoint, undone: [...last.undone, ...keysAfter(task, last.turns)] };
}

function keysAfter(task: Task, n: number): string[] {
  const later = new Set(turnsOf(task).flatMap((turn) => (turn.n > n && isAuthored(turn) ? turn.n : [])));
  return [...turnNumbers(task)].flatMap(([key, number]) => (later.has(number) ? key : []));
}

/** Without this, an undo just after a turn would be refused, or take the turn before it for the last. */
async function awaitRecord(task: Task): Promise<void> {
  for await (const _ of followEvents("now", { task: task.id }, { signal: AbortSignal.timeout(LAG_MS) })) {
    const [marks, turn] = [readLog(task).turns.at(-1), lastTurn(task)];
    const session = sessionsOf(task).find(({ id }) => id === marks?.session);
    const isRecorded = marks && turnNumbers(task).has(marks.key) && turn?.outcome !== null;
    if (!session || stateOf(session) !== "idle" || isRecorded) return;
  }
}

async function remotesWithDropped({ site: { path }, from, to }: SwitchedPart): Promise<string[]> {
  const lines = (commits: (string | null)[], sign: string): string[] =>
    commits.flatMap((commit) => (commit ? `${sign}${commit}\n` : []));
  // What a sync brought in is the base's.
  const input = [...lines([from.head, from.tip], ""), ...lines([to.head, to.tip, from.fork], "^")].join("");
  const dropped = (await git(path, ["rev-list", "--ignore-missing", "--stdin"], { input })).split("\n").filter(Boolean);
  if (dropped.length === 0) return [];
  const oldest = dropped.slice(-100).map((commit) => `--contains=${commit}`);
  const refs = await git(path, ["for-each-ref", "--format=%(refname:lstrip=2)", ...oldest, "refs/remotes"]);
  return refs.split("\n").filter((ref) => ref !== "" && !ref.endsWith("/HEAD"));
}
