// Which agent a task has open, and where.

import { stateOf } from "../../model/agent-state.ts";
import type { Holder } from "../../model/leases.ts";
import { livePresence } from "../../model/presence.ts";
import { findSession, type Session, sessionsOf } from "../../model/sessions.ts";
import { storedTask } from "../../model/tasks.ts";
import { lastTurn } from "../../model/turns.ts";
import type { ProcessIdentity } from "../../platform/process-identity.ts";
import type { Terminal } from "../../rows/rows.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import type { Task } from "../../tasks/task.ts";
import { updateTask } from "../../tasks/task.ts";

export type OpenAgent = {
  runtime: AgentName;
  process: ProcessIdentity;
  terminal: Terminal | null;
  /** Null until a hook or its transcript has named it. */
  session: Session | null;
  /** When `wt run` started it; null for one that was started by hand. */
  launchedAt: string | null;
};

/** The one that `wt run` started, or else the oldest: an agent that an agent starts is not the task's. */
export function openAgentOf(task: { id: string }): OpenAgent | null {
  const open = sessionsOf(task).filter((session) => !session.job && stateOf(session) !== "exited");
  const { launched } = livePresence(task);
  if (launched) {
    const { runtime, process, terminal, at } = launched;
    const own = storedTask(task.id)?.launch?.session;
    const session = open.find(({ id }) => id === own) ?? open.find((one) => one.process?.pid === process.pid) ?? null;
    return { runtime, process, terminal, session, launchedAt: at };
  }
  const [oldest] = open.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt));
  // One process may have left an earlier session without a word, and the list has the latest first.
  const session = open.find(({ process, shared }) => !shared && process?.pid === oldest?.process?.pid) ?? oldest;
  if (!session?.process) return null;
  const { runtime, process } = session;
  return { runtime, process, terminal: terminalOfSession(session), session, launchedAt: null };
}

/** An earlier release recorded only the pane. */
export function terminalOfSession({ terminal, pane }: Session): Terminal | null {
  return terminal ?? (pane ? { kind: "tmux", id: pane } : null);
}

/** The conversation of an agent that was started there by hand, if `wt run` has none of its own to resume. */
export function sessionToAdopt(task: Task): Session | null {
  const turn = task.launch ? null : lastTurn(task);
  const session = turn && findSession(turn.session);
  return session?.home === task.path ? session : null;
}

/** Makes `wt run` resume that. */
export function adoptLastSession(task: Task): Task {
  const session = sessionToAdopt(task);
  if (!session) return task;
  return updateTask(task, { agent: session.runtime, launch: { at: session.startedAt, session: session.id } });
}

/** A job or a command, which is not the task's agent. */
export function isErrand({ key }: Holder): boolean {
  return /^(job|command):/.test(key);
}
