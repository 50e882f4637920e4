// What a hook handler sees and may say, the same for every runtime.
import type { Session } from "../../model/sessions.ts";
import type { EventName } from "../../runtimes/common/payload.ts";
import type { ToolCall } from "../../runtimes/common/tool-call.ts";

export type HookEvent = {
  name: EventName;
  session: Session;
  /** The subagent that the event is about; null for the session itself. */
  subagent: string | null;
  /** Where relative paths resolve, once the binding is applied. */
  directory: string;
  /** For the tool events. */
  call: ToolCall | null;
  /** This Stop ends a turn that an earlier `block` prolonged. Blocking every such Stop would never end. */
  stopWasBlocked: boolean;
};

/** Each part counts only on the events that can carry it. */
export type HookAnswer = {
  /** PreToolUse: refuse the call, and tell the model why. */
  deny?: string;
  /** Stop: make the model go on, with this as its next message. */
  block?: string;
  /** SessionStart, UserPromptSubmit, PreToolUse, PostToolUse and SubagentStart: text for the model. */
  context?: string;
  /** Text for the person. */
  warning?: string;
};

/** Runs on every event, so it returns early and imports anything heavy lazily. What it throws is logged. */
export type HookHandler = (event: HookEvent) => HookAnswer | undefined | Promise<HookAnswer | undefined>;

const CARRY_CONTEXT: EventName[] = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart"];

/** Whether `context` would reach the model. */
export function carriesContext(name: EventName, { runtime }: Pick<Session, "runtime">): boolean {
  return runtime === "kimi" ? name === "UserPromptSubmit" : CARRY_CONTEXT.includes(name);
}
