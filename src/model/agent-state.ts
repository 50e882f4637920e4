// What agents are doing, as their hooks report it.

import { isAlive } from "../platform/process-identity.ts";
import { BUILT_IN } from "../runtimes/runtimes.ts";
import { livePresence, presenceOf } from "./presence.ts";
import { type AgentState, type Session, sessionsOf } from "./sessions.ts";
import { lastTurn } from "./turns.ts";

/** The state that most needs a person comes first. */
export const BY_URGENCY: AgentState[] = ["waiting", "working", "idle", "exited"];

/** A crash sends no hook, so the process decides whether a session is open. */
export function stateOf({ id, runtime, state, process, updatedAt }: Session): AgentState {
  if (state === "exited" || !process || !isAlive(process)) return "exited";
  return (state !== "idle" && BUILT_IN.get(runtime)?.ownState?.(id, process.pid, updatedAt)) || state;
}

/** A subagent in the background writes on after the turn has ended, though the session takes prompts again. */
export function stateWithHelpers(session: Session): AgentState {
  const { id, runtime, process, hasDelegated } = session;
  const state = stateOf(session);
  const isHelped =
    state === "idle" && hasDelegated && process && BUILT_IN.get(runtime)?.isBusyBetweenTurns?.(id, process.pid);
  return isHelped ? "working" : state;
}

/** The most urgent state among a task's sessions, its screen and its turn; null when it has had no agent. */
export function agentState(task: { id: string }): AgentState | null {
  const states = sessionsOf(task).map(stateWithHelpers);
  const { launched, owesTurn, dialog } = livePresence(task);
  if (launched) states.push("idle");
  if (owesTurn || lastTurn(task)?.outcome === null) states.push("working");
  if (dialog) states.push("waiting");
  return BY_URGENCY.find((state) => states.includes(state)) ?? (presenceOf(task).launched ? "exited" : null);
}
