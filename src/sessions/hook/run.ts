// `wt hook`, which runs before every tool call. On the common path it reads one row, writes nothing and starts no
// child. Whatever goes wrong is logged, and the agent's turn goes on.

import { findSession, forgetStaleSessions, newSession, type Session, updateSession } from "../../model/sessions.ts";
import { recordAt } from "../../model/tasks.ts";
import { messageOf } from "../../platform/errors.ts";
import { readHookInput } from "../../platform/hook-input.ts";
import { appendLog } from "../../platform/log-file.ts";
import { store, storeForHook, transaction } from "../../platform/store/store.ts";
import { terminalHere } from "../../rows/here.ts";
import type { EventName, Payload, Reply, ToolCall, WholeAnswer } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { activeDirectory } from "../directory.ts";
import type { HookEvent, HookHandler } from "./event.ts";
import { mergeAnswers } from "./event.ts";
import { follow } from "./follow.ts";
import { wantedLabel } from "./label.ts";
import { aftermathOf, nextActivity, nextSubagents } from "./next-state.ts";

const TURN_EVENTS: EventName[] = ["UserPromptSubmit", "Stop", "StopFailure", "Interrupt", "SessionEnd"];
/** No event is sent again, so its record outwaits a writer that has stalled. The CLIs allow most hooks 15 seconds. */
const RECORD_WAIT_MS = 4000;
const UNREADABLE = "Coppice cannot read its database, so no binding or scope applies. Run: wt doctor";

/** Answers the payload on stdin, and returns the exit code. */
export async function runHook(runtime: AgentName, handlers: HookHandler[]): Promise<number> {
  const code = await logged(runtime, async () => {
    const { stdout, stderr, code } = await respond(runtime, dialectOf(runtime).parse(await readHookInput()), handlers);
    if (stdout) console.log("%s", stdout);
    if (stderr) await Bun.write(Bun.stderr, `${stderr}\n`);
    return code;
  });
  return code ?? 0;
}

async function respond(runtime: AgentName, payload: Payload, handlers: HookHandler[]): Promise<Reply> {
  const { hook_event_name: name, session_id: id, cwd } = payload;
  const dialect = dialectOf(runtime);
  if (dialect.ownMoves && (name === "WorktreeCreate" || name === "WorktreeRemove")) {
    return (await import("./own-moves.ts")).changeWorktree(runtime, payload);
  }
  const stored = await logged(runtime, () => {
    storeForHook();
    return findSession(id);
  });
  // A bound session would now work in the main checkout unawares, so the person hears of it once a turn.
  if (stored === undefined) return name === "UserPromptSubmit" ? dialect.reply(name, { warning: UNREADABLE }) : {};
  const before = stored ?? newSession(id, runtime, cwd);
  const followed = follow(before, payload);
  const subagents = nextSubagents(before.subagents, payload);
  const session = {
    ...before,
    ...followed.changes,
    ...nextActivity(before, payload),
    ...aftermathOf(payload),
    subagents,
  };
  const event = eventOf(session, payload);

  const answers: WholeAnswer[] = [followed.answer];
  for (const handler of [() => applyBinding(event, payload), ...handlers]) {
    answers.push((await logged(runtime, () => handler(event))) ?? {});
  }
  const answer = mergeAnswers(answers);
  if ((name === "Stop" && answer.block) || answer.approve) session.state = "working";
  session.label = wantedLabel(session);
  const begun = newTurn(session, payload);
  if (begun && !session.worktree) session.checkpointed = begun;

  const changes = differences(before, session);
  // A locked database must not cost the answer: the binding has been read, and still applies.
  if (!stored || marksTurn(payload) || touchesRequests(session, payload) || Object.keys(changes).length > 0)
    await logged(runtime, () => record(session, changes, payload, event.call));
  const terminal = changes.label && terminalHere();
  if (terminal)
    await logged(runtime, async () =>
      (await import("./show-label.ts")).showLabel(terminal, before.label, session.label),
    );
  const isUnnamed = dialect.keepsTranscript
    ? name === "UserPromptSubmit"
    : !payload.transcript_path && marksTurn(payload);
  const isCheckpoint = session.worktree && (begun || isUnnamed);
  if (!isCheckpoint) return dialect.reply(name, answer);
  const news = await logged(runtime, async () => (await import("./checkpoint.ts")).checkpointTurn(payload, begun));
  return dialect.reply(name, mergeAnswers([answer, news ?? {}]));
}

/**
 * Names the turn if this is the first sign of it in this worktree. A queued prompt and a move to a worktree bring no
 * prompt hook, so there the first tool call is. That counts only if earlier turns were followed.
 */
function newTurn({ checkpointed, worktree }: Session, payload: Payload): string | undefined {
  const { hook_event_name: name, turn, agent_id: subagent } = payload;
  const isSign = name === "UserPromptSubmit" || (checkpointed && (name === "PreToolUse" || name === "Stop"));
  const mark = isSign && turn && !subagent ? `${turn} ${worktree}` : undefined;
  return mark === checkpointed ? undefined : mark;
}

function eventOf(session: Session, payload: Payload): HookEvent {
  const directory = activeDirectory(session, payload.cwd);
  return {
    name: payload.hook_event_name,
    session,
    subagent: payload.agent_id ?? null,
    directory,
    call: dialectOf(session.runtime).toolCall(payload, directory),
    stopWasBlocked: payload.stop_hook_active,
  };
}

async function applyBinding({ name, session, directory }: HookEvent, payload: Payload): Promise<WholeAnswer> {
  const { rewriteCall, ownMoves } = dialectOf(session.runtime);
  if (name === "PreToolUse" && directory !== payload.cwd) return { input: rewriteCall?.(payload, directory) };
  const move = (name === "PreToolUse" || name === "PermissionRequest") && ownMoves?.read(payload);
  return move ? (await import("./own-moves.ts")).judgeMove(session, move, payload) : {};
}

async function record(
  session: Session,
  changes: Partial<Session>,
  payload: Payload,
  call: ToolCall | null,
): Promise<void> {
  const name = payload.hook_event_name;
  const turns = marksTurn(payload) ? await import("./turns.ts") : null;
  const requests = touchesRequests(session, payload) ? await import("./requests.ts") : null;
  store().run(`PRAGMA busy_timeout = ${RECORD_WAIT_MS}`);
  // Subagents start, stop and ask side by side, so those lists are worked out again under the lock.
  const needsCourier = transaction(() => {
    const stored = findSession(session.id);
    const updated = updateSession(session, {
      ...changes,
      subagents: nextSubagents(stored?.subagents ?? [], payload),
      ...(requests && { requests: requests.nextRequests(stored?.requests ?? [], payload, call) }),
    });
    return turns?.noteTurnEvent(updated, payload) ? updated.task : null;
  });
  if (needsCourier) (await import("../steering/summon.ts")).summonCourier(needsCourier);
  if (name === "SessionStart") forgetStaleSessions();
  if (name !== "SessionStart" && name !== "UserPromptSubmit") return;
  const launch = recordAt(session.home)?.launch;
  if (launch && launch.session !== session.id) (await import("./launch-session.ts")).keepLaunchCurrent(session);
}

function marksTurn({ hook_event_name: name, agent_id: subagent }: Payload): boolean {
  return !subagent && TURN_EVENTS.includes(name);
}

function touchesRequests({ state, requests }: Session, { hook_event_name: name }: Payload): boolean {
  return name === "PermissionRequest" ? state === "waiting" : Boolean(requests?.length);
}

function differences(before: Session, after: Session): Partial<Session> {
  if (Bun.deepEquals(before, after)) return {};
  const earlier = new Map(Object.entries(before));
  return Object.fromEntries(Object.entries(after).filter(([key, value]) => !Bun.deepEquals(value, earlier.get(key))));
}

async function logged<Result>(runtime: AgentName, work: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    appendLog("hook", `${runtime}: ${messageOf(error)}`);
    return undefined;
  }
}
