// What the start or end of a turn means for the task. No tool call comes here.

import { takeMessage } from "../../model/messages.ts";
import { livePresence } from "../../model/presence.ts";
import type { Session } from "../../model/sessions.ts";
import { beginTurn, endTurn, lastTurn } from "../../model/turns.ts";
import { existsSync } from "../../platform/lazy-fs.ts";
import type { ProcessIdentity } from "../../platform/process-identity.ts";
import { isAlive } from "../../platform/process-identity.ts";
import type { Payload } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { TurnEnd } from "../../runtimes/runtime.ts";

const ENDS: Partial<Record<Payload["hook_event_name"], TurnEnd>> = {
  Stop: "finished",
  StopFailure: "failed",
  Interrupt: "interrupted",
  SessionEnd: "interrupted",
};

/** A transcript knows better than a hook. True if there is one that nobody may be reading. */
export function noteTurnEvent(session: Session, payload: Payload): boolean {
  const { task: id, job, process } = session;
  if (!id || job || !process) return false;
  if (!payload.transcript_path && !dialectOf(session.runtime).keepsTranscript) {
    recordTurn({ id }, { ...session, process }, payload);
    return false;
  }
  const { launched } = livePresence({ id });
  return (
    session.state !== "exited" &&
    !(launched && isAlive(launched.runner)) &&
    (!payload.transcript_path || existsSync(payload.transcript_path))
  );
}

function recordTurn(task: { id: string }, session: Session & { process: ProcessIdentity }, payload: Payload): void {
  const { process, runtime, state, subagents } = session;
  const outcome = ENDS[payload.hook_event_name];
  // A Stop may have been blocked, and one CLI also reports a subagent's end as a Stop.
  if (outcome && (state === "working" || (outcome === "finished" && subagents.length > 0))) return;
  const [at, text] = [new Date().toISOString(), payload.prompt ?? ""];
  const last = lastTurn(task);
  const isOpen = last?.outcome === null && last.session === session.id;
  if (state === "exited" && !isOpen) return;
  const n = isOpen
    ? last.n
    : beginTurn(task, {
        key: crypto.randomUUID(),
        author: runtime,
        session: session.id,
        process,
        prompt: text,
        started_at: at,
      });
  if (outcome)
    endTurn(task, n, { outcome, answer: payload.failure ?? payload.last_assistant_message, tokens: payload.tokens });
  else takeMessage(task, n, { text, at });
}
