import { checkedPayload } from "../common/payload.ts";
import { JSON_CONTEXT_EVENTS, jsonReply } from "../common/reply.ts";
import { plainToolCall } from "../common/tool-call.ts";
import type { HookDialect, ShellTools } from "../dialect.ts";
import { rewriteCall } from "./rewrite.ts";

/** The model calls it `exec_command`. What it types into a running shell, with `write_stdin`, fires no hook. */
const shellTools: ShellTools = { Bash: "posix" };

export const codexDialect: HookDialect = {
  parse: checkedPayload,
  shellTools,
  toolCall: (payload, directory) => plainToolCall(shellTools, payload, directory),
  contextEvents: JSON_CONTEXT_EVENTS,
  reply: jsonReply,
  rewriteCall,
  // Plain `codex` leaves its sessions to one background server.
  isSharedServer: (commandLine) => /codex app-server .*--managed-daemon/.test(commandLine),
};
