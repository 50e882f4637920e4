import { fieldsOf } from "../../platform/hook-input.ts";
import { translated } from "../common/payload.ts";
import type { HookDialect } from "../dialect.ts";

export const kimiDialect: HookDialect = {
  ...translated(
    (fields) => ({
      ...fields,
      // Only a permission request names its agent, so no later event could tell that a subagent's is over.
      agent_id: fields.hook_event_name === "PermissionRequest" ? undefined : fields.agent_id,
      tool_input: fields.tool_input ?? fieldsOf(fields.display),
    }),
    ["error_message", "error_type"],
  ),
  keepsTranscript: true,
  contextEvents: ["UserPromptSubmit"],
  reply(name, { deny, block, context }) {
    const refusal = (name === "PreToolUse" && deny) || (name === "Stop" && block);
    return refusal ? { stderr: refusal, code: 2 } : { stdout: name === "UserPromptSubmit" ? context : undefined };
  },
  traces: {
    imposed: {
      // It sets nothing that names it.
      sign: (env) => env.TERM === "dumb" && env.NO_COLOR === "1" && env.GIT_TERMINAL_PROMPT === "0",
      values: { TERM: "dumb", NO_COLOR: "1", GIT_TERMINAL_PROMPT: "0" },
    },
  },
};
