import { checkedPayload } from "../common/payload.ts";
import { plainToolCall } from "../common/tool-call.ts";
import type { HookDialect, ShellTools } from "../dialect.ts";

const shellTools: ShellTools = { Bash: "posix" };

export const kimiDialect: HookDialect = {
  parse: (fields) => checkedPayload(fields, ["error_message", "error_type"]),
  shellTools,
  toolCall: (payload, directory) => plainToolCall(shellTools, payload, directory),
  contextEvents: ["UserPromptSubmit"],
  reply(name, { deny, block, context }) {
    const refusal = (name === "PreToolUse" && deny) || (name === "Stop" && block);
    return refusal ? { stderr: refusal, code: 2 } : { stdout: name === "UserPromptSubmit" ? context : undefined };
  },
};
