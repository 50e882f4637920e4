import { checkedPayload } from "../common/payload.ts";
import { plainToolCall } from "../common/tool-call.ts";
import type { HookDialect } from "../dialect.ts";

export const kimiDialect: HookDialect = {
  parse: (fields) => checkedPayload(fields, ["error_message", "error_type"]),
  toolCall: plainToolCall,
  contextEvents: ["UserPromptSubmit"],
  reply(name, { deny, block, context }) {
    const refusal = (name === "PreToolUse" && deny) || (name === "Stop" && block);
    return refusal ? { stderr: refusal, code: 2 } : { stdout: name === "UserPromptSubmit" ? context : undefined };
  },
};
