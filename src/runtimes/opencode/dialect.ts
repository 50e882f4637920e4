// OpenCode has no hooks of its own: `bridge.js` reports its events, with its tools' names and arguments as they are.

import { fieldsOf } from "../../platform/hook-input.ts";
import { translated } from "../common/payload.ts";
import { jsonReply } from "../common/reply.ts";
import type { HookDialect } from "../dialect.ts";

const reading = translated((fields) => ({ ...fields, ...call(fields) }), ["error"]);

export const opencodeDialect: HookDialect = {
  ...reading,
  parse(fields) {
    const { input, cached, output } = fieldsOf(fields.tokens);
    const isCounted = typeof input === "number" && typeof cached === "number" && typeof output === "number";
    const tokens = isCounted ? { input_tokens: input, cached_input_tokens: cached, output_tokens: output } : undefined;
    return { ...reading.parse(fields), tokens };
  },
  contextEvents: ["UserPromptSubmit", "PostToolUse"],
  reply: jsonReply,
  traces: {
    session: /^OPENCODE(_PID)?$/,
    imposed: { sign: (env) => env.OPENCODE_PID, values: { AGENT: "1" } },
  },
};

function call({ tool_name: tool, tool_input }: Record<string, unknown>): object {
  const { command, workdir, filePath, patchText } = fieldsOf(tool_input);
  if (tool === "bash") return { tool_name: "Bash", tool_input: { command, cwd: workdir } };
  if (tool === "apply_patch") return { tool_input: { command: patchText } };
  return tool === "write" || tool === "edit" ? { tool_name: "Edit", tool_input: { file_path: filePath } } : {};
}
