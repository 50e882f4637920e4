// What a hook handler sees and may say, the same for every runtime.

import type { Session } from "../../model/sessions.ts";
import type { EventName, HookAnswer, ToolCall, WholeAnswer } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";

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

/** Runs on every event, so it returns early and imports anything heavy lazily. What it throws is logged. */
export type HookHandler = (event: HookEvent) => HookAnswer | undefined | Promise<HookAnswer | undefined>;

/** Whether `context` would reach the model. */
export function carriesContext(name: EventName, { runtime }: Pick<Session, "runtime">): boolean {
  return dialectOf(runtime).contextEvents.includes(name);
}

export function mergeAnswers(answers: WholeAnswer[]): WholeAnswer {
  const merged: WholeAnswer = Object.assign({}, ...answers);
  for (const key of ["deny", "block", "context", "warning"] as const) {
    const texts: string[] = [];
    for (const { [key]: text } of answers) if (text) texts.push(text);
    merged[key] = texts.join("\n\n") || undefined;
  }
  return merged;
}
