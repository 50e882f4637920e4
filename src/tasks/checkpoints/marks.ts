// The checkpoints before and after each turn. A turn goes by its key, since it gets its number only once its
// transcript has been read.

import { storedTask } from "../../model/tasks.ts";
import { turnNumbered, turnNumbers } from "../../model/turns.ts";
import { firstLine } from "../../platform/text.ts";
import { lockReach, siteOf, type TaskSite } from "./reach.ts";
import { type Log, lockCheckpoints, type Marks, readLog, writeLog } from "./store.ts";

/** Well within the time that a hook is given. */
const PATIENCE_MS = 10_000;
/** An end that is learnt of later than this is not checkpointed: the files may be someone else's by then. */
const FRESH_MS = 15_000;
const LONGEST_QUOTE = 80;
const UNNAMED = "unnamed:";

/**
 * Call it while the agent waits. Only the first call for a turn counts, even if that one fails or is killed, since by
 * the next the turn may have written. `tell` is given whatever the agent should know of undone turns.
 */
export async function markStart(
  site: TaskSite,
  { key, session }: Pick<Marks, "key" | "session">,
  tell: (notice: string) => void,
): Promise<void> {
  using reach = await lockReach(site, PATIENCE_MS);
  const log = readLog(site);
  if (log.turns.some((known) => known.key === key)) return;
  const notice = noticeFor(site, log, session);
  const marks: Marks = { key, session, at: new Date().toISOString(), before: null, after: null, undone: log.undone };
  const begun = { ...log, turns: [...log.turns, marks], unfinished: null };
  writeLog(site, begun);
  if (notice) tell(notice);
  marks.before = await reach.capture();
  writeLog(site, begun);
}

/** For a turn whose hook cannot tell its key. `nameMarks` gives it that. */
export function unnamedKey(): string {
  return UNNAMED + crypto.randomUUID();
}

/** Gives a turn the last unnamed checkpoint that its session took in this span, which ends as the turn begins. */
export async function nameMarks(
  task: { id: string },
  { key, session }: Pick<Marks, "key" | "session">,
  [from, to]: [string, string],
): Promise<void> {
  const record = storedTask(task.id);
  const site = record && siteOf(record);
  const unnamed = ({ turns }: Log): Marks | undefined =>
    turns.some((marks) => marks.key === key)
      ? undefined
      : turns.findLast(
          (marks) => marks.key.startsWith(UNNAMED) && marks.session === session && marks.at > from && marks.at <= to,
        );
  if (!site || !unnamed(readLog(site))) return;
  using _lock = await lockCheckpoints(site, PATIENCE_MS);
  const log = readLog(site);
  Object.assign(unnamed(log) ?? {}, { key });
  writeLog(site, log);
}

/** For turns that have ended at these times. Those that have their checkpoint already cost nothing. */
export async function markEnds(task: { id: string }, ends: { key: string; at: string }[]): Promise<void> {
  const fresh = ends.filter(({ at }) => Date.now() - Date.parse(at) < FRESH_MS);
  const record = fresh.length > 0 && storedTask(task.id);
  const site = record && siteOf(record);
  if (!site || !fresh.some(({ key }) => openMarks(readLog(site), key))) return;
  using reach = await lockReach(site, PATIENCE_MS);
  const log = readLog(site);
  for (const { key, at } of fresh) {
    const marks = openMarks(log, key);
    // A later turn that has no marks yet is waiting for this lock, and has written nothing.
    if (marks) marks.after = (nextMarks(log, marks, at) ?? { before: await reach.capture() }).before;
  }
  writeLog(site, log);
}

/** The first turn to begin after this one's end. An agent that it started, or a job beside it, began earlier. */
export function nextMarks({ turns }: Log, marks: Marks, endedAt: string): Marks | undefined {
  return turns.slice(turns.indexOf(marks) + 1).find(({ session, at }) => session === marks.session || at >= endedAt);
}

function openMarks({ turns }: Log, key: string): Marks | undefined {
  return turns.find((marks) => marks.key === key && marks.before && !marks.after);
}

/** What has been undone, or brought back, since this session's last turn. */
function noticeFor(task: { id: string }, { turns, undone }: Log, session: string): string | null {
  const then = new Set((turns.findLast((marks) => marks.session === session) ?? turns.at(-1))?.undone ?? undone);
  const [gone, back] = [new Set(undone).difference(then), then.difference(new Set(undone))];
  if (gone.size + back.size === 0) return null;
  const list = (keys: Set<string>): string[] =>
    [...turnNumbers(task)].flatMap(([key, n]) => {
      const prompt = keys.has(key) ? turnNumbered(task, n)?.prompt : undefined;
      return prompt === undefined ? [] : `- turn ${n}: ${firstLine(prompt).slice(0, LONGEST_QUOTE).toWellFormed()}`;
    });
  return [
    ...(gone.size > 0
      ? ["The user undid these turns with `wt undo`. Their edits and commits are gone, on purpose:", ...list(gone)]
      : []),
    ...(back.size > 0 ? ["The work of these turns, which had been undone, is back:", ...list(back)] : []),
    "So the files, the index and HEAD are not as you remember them. Read a file again before you rely on it, and repeat no undone work unless you are asked to.",
  ].join("\n");
}
