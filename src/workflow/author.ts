// Whoever writes a task: its own agent, in its conversation, or the registered agent whose jobs implement it.

import { join } from "node:path";
import type { Change } from "../git/changes.ts";
import { lastWord } from "../jobs/delegation/rounds.ts";
import { enqueue } from "../jobs/queue/enqueue.ts";
import type { Job } from "../jobs/queue/job.ts";
import { errorOf } from "../jobs/queue/job.ts";
import { jobWithKey } from "../jobs/queue/records.ts";
import { lastEventOf } from "../model/events.ts";
import { holdersOf, isAgentExpected, occupantsOf, runnerOf } from "../model/leases.ts";
import { messageWithKey, pendingMessages } from "../model/messages.ts";
import type { Session } from "../model/sessions.ts";
import { sessionsOf } from "../model/sessions.ts";
import { leadOf } from "../model/sets.ts";
import type { StoredTask } from "../model/tasks.ts";
import { briefOf } from "../model/tasks.ts";
import { lastTurn } from "../model/turns.ts";
import { modifiedAt } from "../platform/lazy-fs.ts";
import { whereItFails } from "../sessions/set-notice.ts";
import { sendMessage } from "../sessions/steering/send.ts";
import { leadTask } from "../tasks/set.ts";
import { taskSettings } from "../tasks/settings.ts";
import type { Task } from "../tasks/task.ts";
import type { Fault } from "./faults.ts";
import { fixMessage, fixPrompt } from "./prompts.ts";
import { implementRequests, pullNumberOf, workOn } from "./work.ts";

/** Its owner's last request, unless its own agent has taken a turn since. */
export function authorJob(task: StoredTask): Job | null {
  const request = implementRequests(task).at(-1);
  const lead = leadOf(task);
  const turnAt = lastEventOf(lead.id, "agent_working") ?? "";
  return request && task.owner !== null && (lead.launch === null || request.created_at > turnAt) ? request : null;
}

/** A message is on its way to its agent, or the agent has been started with a brief and has yet to report a turn. */
export function isTurnDue(member: StoredTask): boolean {
  const task = leadOf(member);
  if (pendingMessages(task).length > 0) return true;
  return lastTurn(task) === null && briefOf(task) !== "" && (isAgentExpected(task) || runnerOf(task) !== undefined);
}

/** Its author has had the last word, and that was neither a failure nor a question. */
export function hasFinished(task: Task): boolean {
  if (workOn(task).atWork.length > 0 || isTurnDue(task) || backgroundOf(task)) return false;
  // To turn the autopilot on is to accept the task as it then stood.
  const isAccepted = (at: string | null): boolean => at !== null && task.autopilotAt !== null && at < task.autopilotAt;
  const request = authorJob(task);
  if (request) {
    const { job, pending } = lastWord(request);
    return !pending && (job.state === "succeeded" || isAccepted(job.finished_at));
  }
  const turn = lastTurn(leadOf(task));
  if (turn) return turn.outcome === "finished" || (turn.outcome !== "question" && isAccepted(turn.ended_at));
  return needsNoTurn(task);
}

/** The autopilot waits for a first turn, and no agent is there or on its way to take it. */
export function lacksFirstTurn(task: StoredTask): boolean {
  const lead = leadOf(task);
  if (task.phase !== "open" || lastTurn(lead) || needsNoTurn(task) || isTurnDue(task)) return false;
  return !isAgentExpected(lead) && holdersOf(lead).length === 0;
}

function needsNoTurn(task: StoredTask): boolean {
  const lead = leadOf(task);
  // An agent that reports no turns has finished when it quits of its own accord.
  const hasQuit = lastEventOf(lead.id, "agent_quit") !== null && sessionsOf(lead).length === 0 && !isStopped(task);
  return task.autopilotAt !== null || task.agent === "none" || (hasQuit && occupantsOf(task).length === 0);
}

/** An open session whose turn has ended with work going on in the background. It takes another turn when that ends. */
export function backgroundOf(task: StoredTask): Session | undefined {
  return holdersOf(task).find(({ session }) => session?.background)?.session;
}

/** The person has stopped its agent, and has neither started it nor set the autopilot since. */
export function isStopped(member: StoredTask): boolean {
  const task = leadOf(member);
  const at = lastEventOf(task.id, "agent_stopped") ?? "";
  return at > (lastEventOf(task.id, "agent_launched") ?? "") && at > (task.autopilotAt ?? "");
}

/** Whether these uncommitted files are newer than its agent's last turn, and so someone else's. */
export function isPersonsWork(task: Task, changes: Change[]): boolean {
  const turn = lastTurn(leadOf(task));
  // A deletion has no time, but one that the agent made would have been met when the loop first saw this turn.
  if (task.verdict?.turn === turn?.n && task.verdict?.kind !== "trouble") return true;
  const arrived = task.arrived?.turn === turn?.n ? task.arrived : null;
  if (arrived?.isPersons) return true;
  const endedAt = arrived?.at ?? Date.parse(turn?.ended_at ?? "");
  return changes.some(({ path }) => (modifiedAt(join(task.path, path)) ?? 0) > endedAt);
}

export function canBeTold(task: Task): boolean {
  return authorJob(task) !== null || (leadOf(task).agent ?? taskSettings(task.repo).agent) !== "none";
}

export function wasTold(key: string): boolean {
  return !!(jobWithKey(key) ?? messageWithKey(key));
}

/** Once for each key. Returns the job that it queued, if its author works by jobs. */
export async function tellAuthor(task: Task, faults: Fault[], key: string): Promise<Job | null> {
  const request = authorJob(task);
  if (!request) {
    await sendMessage(leadTask(task), whereItFails(task, fixMessage(faults)), { key });
    return null;
  }
  const prompt = fixPrompt(briefOf(task), faults);
  const place = { repo: task.repo.root, task_id: task.id, pull_request: pullNumberOf(task) };
  const job = enqueue({ ...place, agent: task.owner ?? request.agent, action: "implement", prompt, key });
  if (job.error) throw errorOf({ ...job.error, message: `${job.id} ${job.state}: ${job.error.message}` }, "refused");
  return job;
}
