// What the agent CLIs send to a hook. They add fields freely, so unknown ones pass.

import { fieldsOf, textField } from "../../platform/hook-input.ts";
import type { HookDialect, Payload, ShellTools } from "../dialect.ts";
import { EVENT_NAMES } from "../dialect.ts";
import { plainToolCall } from "./tool-call.ts";

/** `failureFields` are those that may say why a turn failed, the most telling first. */
export function checkedPayload(fields: Record<string, unknown>, failureFields: string[] = []): Payload {
  const text = (key: string): string | undefined => textField(fields, key);
  const event = EVENT_NAMES.find((name) => name === fields.hook_event_name);
  const [id, cwd] = [text("session_id"), text("cwd")];
  if (!event) throw new Error(`The payload's event is unknown: ${JSON.stringify(fields.hook_event_name)}`);
  if (!id || id.length > 200) throw new Error("The payload has no usable session_id.");
  if (!cwd?.startsWith("/") || cwd.length > 4096) throw new Error("The payload has no absolute cwd.");
  const running = Array.isArray(fields.background_tasks)
    ? fields.background_tasks.map(fieldsOf).filter(({ status }) => status === "running")
    : undefined;
  return {
    hook_event_name: event,
    session_id: id,
    cwd,
    agent_id: text("agent_id"),
    source: text("source"),
    notification_type: text("notification_type"),
    stop_hook_active: fields.stop_hook_active === true,
    tool_name: text("tool_name"),
    tool_input: fieldsOf(fields.tool_input),
    tool_response: fieldsOf(fields.tool_response),
    name: text("name"),
    worktree_path: text("worktree_path"),
    transcript_path: text("transcript_path"),
    turn: text("prompt_id") ?? text("turn_id"),
    prompt: Array.isArray(fields.prompt)
      ? fields.prompt.map((part) => textField(fieldsOf(part), "text")).join("\n")
      : text("prompt"),
    last_assistant_message: text("last_assistant_message"),
    background: running?.length,
    hasBackgroundAgent: running?.some(({ type }) => type === "subagent"),
    failure: event === "StopFailure" ? failureFields.map(text).find((cause) => cause?.trim()) : undefined,
  };
}

const shellTools: ShellTools = { Bash: "posix" };

/** The reading half of a dialect whose payloads `normalize` puts in Claude Code's words. */
export function translated(
  normalize: (fields: Record<string, unknown>) => Record<string, unknown>,
  failureFields?: string[],
): Pick<HookDialect, "normalize" | "parse" | "shellTools" | "toolCall"> {
  return {
    normalize,
    parse: (fields) => checkedPayload(normalize(fields), failureFields),
    shellTools,
    toolCall: (payload, directory) => plainToolCall(shellTools, payload, directory),
  };
}
