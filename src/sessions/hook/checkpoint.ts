// Takes the checkpoint before a turn while its agent waits for the hook. The one after it is for whoever sees it end.

import { findSession, updateSession } from "../../model/sessions.ts";
import { recordAt } from "../../model/tasks.ts";
import { lastTurn, turnNumbers } from "../../model/turns.ts";
import { messageOf } from "../../platform/errors.ts";
import { appendLog } from "../../platform/log-file.ts";
import type { HookAnswer, Payload } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import { markEnds, markStart, unnamedKey } from "../../tasks/checkpoints/marks.ts";
import { siteOf, type TaskSite } from "../../tasks/checkpoints/reach.ts";

/** Call it once the event is on record. `checkpointed` then spares the turn's other hooks from coming here. */
export async function checkpointTurn(payload: Payload, checkpointed: string | undefined): Promise<HookAnswer> {
  const session = findSession(payload.session_id);
  if (!session) return {};
  const record = session.worktree && !session.job ? recordAt(session.worktree) : null;
  const site = record && siteOf(record);
  const answer: HookAnswer = {};
  try {
    const key = site && (await keyOfTurn(site, session.runtime, payload));
    if (site && key)
      await markStart(site, { key, session: session.id }, (context) => Object.assign(answer, { context }));
  } catch (error) {
    appendLog("hook", `${session.runtime}: no checkpoint: ${messageOf(error)}`);
    answer.warning = `Coppice could not take a checkpoint of this turn: ${messageOf(error)}`;
  }
  if (checkpointed) updateSession(session, { checkpointed });
  return answer;
}

async function keyOfTurn(site: TaskSite, runtime: string, payload: Payload): Promise<string | null | undefined> {
  // A prompt may also join a turn under way.
  if (dialectOf(runtime).keepsTranscript) return lastTurn(site)?.outcome === null ? null : unnamedKey();
  return payload.transcript_path ? payload.turn : await followOwnRecord(site, payload);
}

/** With no transcript, hooks alone have recorded the turn. Returns its key if it has just begun. */
async function followOwnRecord(site: TaskSite, { hook_event_name: name, session_id }: Payload): Promise<string | null> {
  const turn = lastTurn(site);
  const key = turn?.session === session_id && [...turnNumbers(site)].find(([, n]) => n === turn.n)?.[0];
  if (!key) return null;
  if (turn.ended_at) await markEnds(site, [{ key, at: turn.ended_at }]);
  return name === "UserPromptSubmit" ? key : null;
}
