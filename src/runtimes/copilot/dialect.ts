import { fieldsOf, textField } from "../../platform/hook-input.ts";
import { translated } from "../common/payload.ts";
import { jsonReply } from "../common/reply.ts";
import type { EventName, HookDialect } from "../dialect.ts";

const contextEvents: EventName[] = ["UserPromptSubmit", "PostToolUse"];

export const copilotDialect: HookDialect = {
  ...translated((fields) => ({
    ...fields,
    session_id: fields.session_id ?? fields.sessionId,
    ...(fields.notification_type === "permission_prompt"
      ? askedCall(textField(fields, "message") ?? "")
      : call(fields)),
  })),
  keepsTranscript: true,
  contextEvents,
  reply: (name, { deny, block, context }) =>
    contextEvents.includes(name) && context
      ? { stdout: JSON.stringify({ additionalContext: context }) }
      : jsonReply(name, { deny, block }),
  traces: {
    session: /^COPILOT_(CLI(_(BINARY|RESOLVED)_.*)?|AGENT_SESSION_ID|LOADER_PID)$/,
    imposed: {
      sign: (env) => env.COPILOT_CLI,
      values: {
        GIT_TERMINAL_PROMPT: "0",
        GIT_ASKPASS: "",
        SSH_ASKPASS: "",
        GCM_INTERACTIVE: "Never",
        GIT_OPTIONAL_LOCKS: "0",
      },
      gitSettings: 3,
    },
  },
};

/** For some models its one tool to edit takes a patch, as bare text. Its shell takes no folder. */
function call({ tool_name: tool, tool_input: input }: Record<string, unknown>): object {
  if (tool === "Bash") return { tool_input: { command: fieldsOf(input).command } };
  const patch = typeof input === "string" ? input : (fieldsOf(input).input ?? fieldsOf(input).patch);
  const isPatch = typeof patch === "string" && patch.includes("*** Begin Patch");
  return isPatch ? { tool_name: "apply_patch", tool_input: { command: patch } } : {};
}

/** Its own PermissionRequest also fires for what is allowed. Only this notice means a dialog. */
function askedCall(message: string): object {
  const [, kind = "Permission", subject = message] = /^([^:]+): (.*)$/s.exec(message) ?? [];
  const asked =
    kind === "Run command"
      ? { tool_name: "Bash", tool_input: { command: subject } }
      : { tool_name: kind === "Edit file" ? "Edit" : kind, tool_input: { path: subject } };
  return { hook_event_name: "PermissionRequest", ...asked };
}
