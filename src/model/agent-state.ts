// What agents are doing, as their hooks report it.

import { isAlive } from "../platform/process-identity.ts";
import { RUNTIMES } from "../runtimes/runtimes.ts";
import { type AgentState, type Session, sessionsOf } from "./sessions.ts";

/** The state that most needs a person comes first. */
export const BY_URGENCY: AgentState[] = ["waiting", "working", "idle", "exited"];

/** A crash sends no hook, so the process decides whether a session is open. */
export function stateOf({ id, runtime, state, process, updatedAt }: Session): AgentState {
  if (state === "exited" || !process || !isAlive(process)) return "exited";
  return (state !== "idle" && RUNTIMES[runtime].ownState?.(id, process.pid, updatedAt)) || state;
}

/** The most urgent state among a task's sessions; null when it has had none. */
export function agentState(task: { id: string }): AgentState | null {
  const states = sessionsOf(task).map(stateOf);
  return BY_URGENCY.find((state) => states.includes(state)) ?? null;
}
