// `wt hook`, which runs before every tool call. On the common path it reads one row, writes nothing and starts no
// child. Whatever goes wrong is logged, and the agent's turn goes on.
import { writeFileSync } from "node:fs";
import { messageOf } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { LIMITS } from "../../platform/limits.ts";
import { appendLog } from "../../platform/log-file.ts";
import { store } from "../../platform/store/store.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { activeDirectory } from "../directory.ts";
import { findSession, HOOK_BUSY_MS, newSession, type Session, updateSession } from "../session.ts";
import { rewriteCall } from "./codex-rewrite.ts";
import type { HookEvent, HookHandler } from "./event.ts";
import { follow } from "./follow.ts";
import { nextActivity } from "./next-state.ts";
import { type Payload, parsePayload } from "./payload.ts";
import { type Answer, mergeAnswers, type Reply, replyTo } from "./reply.ts";
import { toolCall } from "./tool-call.ts";

/** Answers the payload on stdin, and returns the exit code. */
export async function runHook(runtime: AgentName, handlers: HookHandler[]): Promise<number> {
  const code = await logged(runtime, async () => {
    const { stdout, stderr, code } = await respond(runtime, parsePayload(readText("-", LIMITS.hookPayload)), handlers);
    if (stdout) writeFileSync(1, `${stdout}\n`);
    if (stderr) writeFileSync(2, `${stderr}\n`);
    return code;
  });
  return code ?? 0;
}

async function respond(runtime: AgentName, payload: Payload, handlers: HookHandler[]): Promise<Reply> {
  const { hook_event_name: name, session_id: id, cwd } = payload;
  store(HOOK_BUSY_MS);
  const stored = findSession(id);
  const before = stored ?? newSession(id, runtime, cwd);
  const followed = follow(before, payload);
  const session = { ...before, ...followed.changes, ...nextActivity(before, payload) };
  const directory = activeDirectory(session, cwd);
  const event: HookEvent = {
    name,
    session,
    subagent: payload.agent_id ?? null,
    directory,
    call: toolCall(payload, directory),
    stopWasBlocked: payload.stop_hook_active ?? false,
  };

  const answers: Answer[] = [followed.answer];
  if (name === "PreToolUse" && directory !== cwd) answers.push({ input: rewriteCall(payload, directory) });
  for (const handler of handlers) answers.push((await logged(runtime, () => handler(event))) ?? {});
  const answer = mergeAnswers(answers);
  if (name === "Stop" && answer.block) session.state = "working";

  const changes = differences(before, session);
  // A locked database must not cost the answer: the binding has been read, and still applies.
  if (!stored || Object.keys(changes).length > 0) await logged(runtime, () => updateSession(before, changes));
  return replyTo(runtime, name, answer);
}

function differences(before: Session, after: Session): Partial<Session> {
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
