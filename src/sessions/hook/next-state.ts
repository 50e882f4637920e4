// How an event moves an agent's state.

import type { AgentState, Session } from "../../model/sessions.ts";
import type { EventName, Payload } from "../../runtimes/dialect.ts";

export type AgentActivity = Pick<Session, "state" | "waitingSubagent">;

const LONGEST_CAUSE = 200;

const AFTER_EVENT: Partial<Record<EventName, AgentState>> = {
  SessionStart: "idle",
  UserPromptSubmit: "working",
  PreToolUse: "working",
  PermissionRequest: "waiting",
  PostToolUse: "working",
  PostToolUseFailure: "working",
  Stop: "idle",
  StopFailure: "idle",
  Interrupt: "idle",
  SessionEnd: "exited",
};

const AFTER_NOTIFICATION = new Map<unknown, AgentState>([
  ["permission_prompt", "waiting"],
  ["elicitation_dialog", "waiting"],
  ["idle_prompt", "idle"],
]);

export function nextActivity({ state, waitingSubagent }: AgentActivity, payload: Payload): AgentActivity {
  const { hook_event_name: name, agent_id: subagent = null } = payload;
  const unchanged = { state, waitingSubagent };
  const next = name === "Notification" ? AFTER_NOTIFICATION.get(payload.notification_type) : AFTER_EVENT[name];
  if (next === "exited" && !subagent) return { state: next, waitingSubagent: null };
  // Compaction reports a start in the middle of a turn.
  if (payload.source === "compact") return unchanged;
  if (next === "waiting")
    return name === "Notification" && state === next ? unchanged : { state: next, waitingSubagent: subagent };
  if (state === "waiting") {
    // A dialog stays on screen while the others work on. Only its asker, or the person, shows that it has gone.
    const answered =
      subagent === waitingSubagent || (!subagent && (name === "SessionStart" || name === "UserPromptSubmit"));
    if (!answered) return unchanged;
    if (subagent) return { state: "working", waitingSubagent: null };
  }
  return next && !subagent ? { state: next, waitingSubagent: null } : unchanged;
}

/**
 * The subagents at work. One that is interrupted may never report its end, so each prompt empties the list, and one
 * that is still running comes back with its next call.
 */
export function nextSubagents(running: string[], { hook_event_name: name, agent_id: id, source }: Payload): string[] {
  if (!id) {
    const startsAfresh = name === "UserPromptSubmit" || name === "SessionEnd" || name === "SessionStart";
    return startsAfresh && source !== "compact" ? [] : running;
  }
  if (name === "SubagentStop") return running.filter((other) => other !== id);
  return (name === "SubagentStart" || name === "PreToolUse") && !running.includes(id) ? [...running, id] : running;
}

/** A turn leaves the cause of its failure, or its background jobs, until the next prompt or start. A subagent's failure is its parent's to handle. */
export function aftermathOf({
  hook_event_name: name,
  agent_id,
  failure,
  background = 0,
  hasBackgroundAgent = false,
}: Payload): Pick<Session, "failure" | "background" | "hasDelegated"> {
  if (agent_id) return name === "SubagentStart" || name === "PreToolUse" ? { hasDelegated: true } : {};
  if (name === "UserPromptSubmit" || name === "SessionStart") return { failure: null, background: 0 };
  if (name === "Stop") return { background, hasDelegated: hasBackgroundAgent };
  return name === "StopFailure" ? { failure: causeOf(failure) } : {};
}

/** A CLI's report of a failure, as one short line. */
export function causeOf(report: string | null | undefined): string {
  const line = (report ?? "an unknown error").replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.slice(0, LONGEST_CAUSE).toWellFormed();
}
