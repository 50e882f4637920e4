// What a task's agent on a terminal is doing, or wants of a person.

import { uptime } from "node:os";
import type { Job } from "../../jobs/queue/job.ts";
import { lastEventOf } from "../../model/events.ts";
import type { Holder } from "../../model/leases.ts";
import { untakenMessages } from "../../model/messages.ts";
import { livePresence } from "../../model/presence.ts";
import type { AgentState, Session } from "../../model/sessions.ts";
import type { Fact, StatusFacts } from "../../model/status.ts";
import type { StoredTask } from "../../model/tasks.ts";
import type { AgentTurn } from "../../model/turns.ts";
import { lastTurn, questionIn } from "../../model/turns.ts";

type AgentFacts = Pick<StatusFacts, "questions" | "work">;

export function readAgent(task: StoredTask, holders: Holder[], jobs: Job[]): AgentFacts {
  if (task.phase !== "open") return { questions: [], work: [] };
  const sessions = (state: AgentState, doing: (session: Session) => string): Fact[] =>
    holders.flatMap(({ session, since }) =>
      session?.state === state ? { text: `${session.runtime} ${doing(session)}`, since } : [],
    );
  const { launched, owesTurn, dialog } = livePresence(task);
  const [turn, messages] = [lastTurn(task), untakenMessages(task)];
  const name = launched?.runtime ?? turn?.author ?? "its agent";
  const asking = sessions("waiting", ({ requests }) =>
    requests?.[0] ? `asks to use ${requests[0].text}` : "is waiting for your answer",
  );
  const where = dialog?.atStart ? "is held at a start-up dialog" : "is waiting at a dialog";
  const atDialog = dialog ? [{ text: `${name} ${where}: ${dialog.question}`, since: dialog.since }] : [];
  const mail = (needsPerson: boolean): Fact[] =>
    messages
      .filter(({ needs_person }) => needs_person === needsPerson)
      .map(({ held, created_at: since }) => ({
        text: held ? `a message is held: ${held}` : "a message is on its way",
        since,
      }));
  const work = [
    ...sessions("working", () => "is working"),
    ...(turn?.outcome === null ? [{ text: `${turn.author} is working`, since: turn.started_at }] : []),
    ...(owesTurn ? [{ text: `${name} is starting`, since: launched?.at }] : []),
    ...mail(false),
  ];
  const isLastWord = turn !== null && work.length === 0 && !isOvertaken(task, turn, jobs);
  return { questions: [...asking, ...atDialog, ...mail(true), ...(isLastWord ? leftOpen(task, turn) : [])], work };
}

/** A job, a landing or an undo has taken the task further since. */
function isOvertaken(task: StoredTask, turn: AgentTurn, jobs: Job[]): boolean {
  const later = [
    undoneAt(task),
    lastEventOf(task.id, "landed"),
    jobs.findLast(({ action }) => action === "implement")?.created_at,
  ];
  return later.some((at) => at && at > (turn.ended_at ?? turn.started_at));
}

function leftOpen({ name }: StoredTask, { author, outcome, answer, started_at, ended_at }: AgentTurn): Fact[] {
  const since = ended_at ?? started_at;
  if (outcome === "question") return [{ text: `${author} asks: ${questionIn(answer ?? "")}`, since }];
  if (outcome !== "cut-off") return [];
  const cause = Date.parse(started_at) < Date.now() - uptime() * 1000 ? "by a reboot" : "when it ended";
  return [{ text: `${author}'s turn was cut off ${cause}. Go on with: wt send ${name} continue`, since }];
}

/** The time of an undo that stands. What was asked or had failed before it no longer does. */
export function undoneAt({ id }: StoredTask): string | null {
  const at = lastEventOf(id, "undone");
  return at && at > (lastEventOf(id, "redone") ?? "") ? at : null;
}
