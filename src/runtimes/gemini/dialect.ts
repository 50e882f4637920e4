import { fieldsOf } from "../../platform/hook-input.ts";
import { translated } from "../common/payload.ts";
import type { EventName, HookDialect } from "../dialect.ts";

export const GEMINI_EVENTS: Partial<Record<EventName, string>> = {
  UserPromptSubmit: "BeforeAgent",
  PreToolUse: "BeforeTool",
  PermissionRequest: "Notification",
  PostToolUse: "AfterTool",
  Stop: "AfterAgent",
};

export const SHELL_TOOL = "run_shell_command";

/** Not SessionStart, whose context would pass for the person's first prompt. */
const contextEvents: EventName[] = ["UserPromptSubmit", "PostToolUse"];

export const geminiDialect: HookDialect = {
  ...translated((fields) => {
    const event = Object.entries(GEMINI_EVENTS).find(([, own]) => own === fields.hook_event_name)?.[0];
    return {
      ...fields,
      ...(event === "PermissionRequest" ? askedCall(fieldsOf(fields.details)) : call(fields)),
      hook_event_name: event ?? fields.hook_event_name,
      // As it resumes, that may be a new file which it then leaves empty.
      transcript_path: undefined,
      last_assistant_message: fields.prompt_response,
    };
  }),
  keepsTranscript: true,
  contextEvents,
  // Gemini runs a command that is denied in Claude Code's words.
  reply(name, { deny, block, context, warning }) {
    const reason = (name === "PreToolUse" && deny) || (name === "Stop" && block);
    const stdout = JSON.stringify({
      ...(reason && { decision: "deny", reason }),
      systemMessage: warning,
      ...(context && contextEvents.includes(name) && { hookSpecificOutput: { additionalContext: context } }),
    });
    return stdout === "{}" ? {} : { stdout };
  },
  traces: {
    session: /^GEMINI_CLI(_IN_SHELL|_NO_RELAUNCH)?$/,
    imposed: {
      sign: (env) => env.GEMINI_CLI_IN_SHELL,
      values: {
        GIT_TERMINAL_PROMPT: "0",
        GIT_ASKPASS: "",
        SSH_ASKPASS: "",
        GCM_INTERACTIVE: "never",
        GH_PROMPT_DISABLED: "1",
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GIT_CONFIG_SYSTEM: "/dev/null",
        PAGER: "cat",
        GIT_PAGER: "cat",
        DISPLAY: "",
        DBUS_SESSION_BUS_ADDRESS: "",
      },
      gitSettings: 7,
    },
  },
};

function call({ tool_name: tool, tool_input }: Record<string, unknown>): object {
  const input = fieldsOf(tool_input);
  if (tool === SHELL_TOOL) return { tool_name: "Bash", tool_input: { command: input.command, cwd: input.dir_path } };
  return tool === "write_file" || tool === "replace" ? { tool_name: "Edit" } : {};
}

/** Its notice of a dialog describes the call in other words than its hooks for tools do. */
function askedCall({ type, title, command, filePath, ...rest }: Record<string, unknown>): object {
  if (type === "exec") return { tool_name: "Bash", tool_input: { command } };
  return type === "edit"
    ? { tool_name: "Edit", tool_input: { file_path: filePath } }
    : { tool_name: title, tool_input: rest };
}
