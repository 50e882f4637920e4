// A task's turns, with what their checkpoints say of them.

import { join } from "node:path";
import type { Scratch } from "../../git/snapshot.ts";
import { leadOf } from "../../model/sets.ts";
import { type AgentTurn, turnNumbered, turnNumbers, turnsOf } from "../../model/turns.ts";
import { failed } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { counted, listSome } from "../../platform/text.ts";
import { requireFolder, type Task, taskWithId } from "../task.ts";
import { WHY_LEFT_OUT } from "./capture.ts";
import { nextMarks } from "./marks.ts";
import { among, readable } from "./paths.ts";
import { lockReach, othersAround, siteOf } from "./reach.ts";
import { gitOnIndex } from "./scan.ts";
import { type Checkpoint, isSameState, type Log, type Marks, readLog, readSaved } from "./store.ts";
import { feed, fillIndex, writeSaved } from "./unfold.ts";

/** As `--json` prints it. `checkpoint` says whether it can be shown and undone. */
export type PastTurn = AgentTurn & { checkpoint: boolean; undone: boolean };

/** `range` ends a `git diff` that is run with the scratch's environment. */
export type TurnChange = { range: string[]; left_out: string[]; remarks: string[] };

/** Oldest first. */
export function historyOf(task: Task): PastTurn[] {
  const { turns, undone } = readLog(task);
  const numbers = turnNumbers(task);
  const numbered = (keys: string[]): Set<number | undefined> => new Set(keys.map((key) => numbers.get(key)));
  const [saved, gone] = [numbered(turns.flatMap(({ key, before }) => (before ? key : []))), numbered(undone)];
  return turnsOf(task).map((turn) => ({ ...turn, checkpoint: saved.has(turn.n), undone: gone.has(turn.n) }));
}

/** The task whose turns wrote this one: itself, unless it follows in a set and has had none of its own. */
export function holderOfTurns(task: Task): Task {
  const lead = turnNumbers(task).size === 0 ? siteOf(leadOf(task)) : null;
  return (lead && lead.id !== task.id && taskWithId(lead.repo, lead.id)) || task;
}

export function requireMarks(task: Task, log: Log, n: number): { marks: Marks; before: string } {
  const numbers = turnNumbers(task);
  if (![...numbers.values()].includes(n)) {
    const message = `"${task.name}" has no turn ${n}: it has had ${counted(numbers.size, "turn")}.`;
    throw failed("no-turn", message, `See them with: wt read ${task.name} --all`);
  }
  const marks = log.turns.find(({ key }) => numbers.get(key) === n);
  if (marks?.before) return { marks, before: marks.before };
  const message = `Turn ${n} of "${task.name}" has no checkpoint`;
  throw marks
    ? failed("no-checkpoint", `${message}: taking it failed.`, `See which have one: wt read ${task.name} --all`)
    : failed("no-checkpoint", `${message}.`, "An agent's hooks take them. If they are missing: wt plugin install");
}

/** What one turn did to the files, whether it committed them or not. */
export async function changeOfTurn(task: Task, n: number, scratch: Scratch): Promise<TurnChange> {
  requireFolder(task);
  const holder = holderOfTurns(task);
  const log = readLog(holder);
  const { marks, before } = requireMarks(holder, log, n);
  const turn = turnNumbered(holder, n);
  const isOpen = turn?.outcome === null;
  const later = isOpen ? undefined : nextMarks(log, marks, turn?.ended_at ?? marks.at);
  const after = marks.after ?? later?.before ?? (await captureNow(holder));
  const endsIn = ({ id }: { id: string }): (string | undefined)[] =>
    [before, after].map((name) => (id === holder.id ? name : readSaved<Checkpoint>(holder, name).others?.[id]));
  const [from, to] = endsIn(task).map((name) => (name ? readSaved<Checkpoint>(task, name) : null));
  if (!from || !to)
    throw failed("no-checkpoint", `Turn ${n} has no checkpoint of ${task.repo.root}.`, "Choose a later turn.");
  const elsewhere = othersAround(task).filter((other) => {
    const [first, last] = endsIn(other);
    return first && last && !isSameState(other, first, last);
  });
  const ignored = [...ignoredIn(task, to, from), ...ignoredIn(task, from, to)];
  const leftOut = [...new Set([...from.leftOut, ...to.leftOut, ...ignored])].sort();
  const trees = await Promise.all([from, to].map((checkpoint) => treeOf(task, checkpoint, leftOut, scratch)));
  const left_out = leftOut.map(readable);
  const folders = left_out.filter((path) => path.endsWith("/")).map((path) => `:(top,exclude,literal)${path}`);
  const remarks = [
    isOpen && !marks.after && `Turn ${n} is under way. This is what it has done so far.`,
    !isOpen && (!marks.after || marks.late) && `The end of turn ${n} was not seen, so this may include later edits.`,
    left_out.length > 0 && `Left out: ${listSome(left_out, 10)}. No checkpoint holds what is ignored, ${WHY_LEFT_OUT}.`,
    ...elsewhere.map(
      ({ name, repo }) => `It changed another member too: wt diff ${name} --turn ${n} -r ${shellQuote(repo.root)}`,
    ),
  ].filter((remark) => typeof remark === "string");
  return { range: [...trees, "--", ...folders], left_out, remarks };
}

/** The files of `other` that `checkpoint` lacks only because they are ignored there. They were neither made nor deleted. */
function ignoredIn(site: Task, checkpoint: Checkpoint, other: Checkpoint): string[] {
  const isIgnored = among(readSaved<string[]>(site, checkpoint.ignored));
  return other.files.flatMap(([path, file]) => (file && isIgnored(path) ? path : []));
}

async function captureNow(task: Task): Promise<string> {
  using reach = await lockReach(task);
  return await reach.capture();
}

/** Its files pass through git's filters, as they would on their way to a commit. */
async function treeOf(site: Task, checkpoint: Checkpoint, leftOut: string[], scratch: Scratch): Promise<string> {
  const folder = join(scratch.folder, crypto.randomUUID());
  const draft = { site, index: `${folder}.index`, env: scratch.env };
  await fillIndex(draft, checkpoint);
  const gone = [...checkpoint.files.map(([path]) => path), ...leftOut.filter((path) => !path.endsWith("/"))];
  await feed(draft, ["update-index", "--force-remove", "-z", "--stdin"], gone);
  const present = checkpoint.files.flatMap(([path, file]) => (file && !leftOut.includes(path) ? { path, file } : []));
  for (const { path, file } of present) writeSaved(site, folder, path, file);
  await feed(
    draft,
    ["update-index", "--add", "--replace", "-z", "--stdin"],
    present.map(({ path }) => path),
    folder,
  );
  return (await gitOnIndex(site, draft.index, ["write-tree", "--missing-ok"], { env: scratch.env })).trim();
}
