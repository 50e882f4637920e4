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
  traces: {
    session: /^CODEX_((SESSION|THREAD|TOOL_CALL)_ID|CI|VERSION|SANDBOX(_NETWORK_DISABLED)?|(APPLY_PATCH|MANAGED)_.*)$/,
    imposed: {
      sign: (env) => env.CODEX_THREAD_ID || env.CODEX_CI,
      values: {
        TERM: "dumb",
        COLORTERM: "",
        NO_COLOR: "1",
        PAGER: "cat",
        GIT_PAGER: "cat",
        GH_PAGER: "cat",
        LC_ALL: "C.UTF-8",
        LC_CTYPE: "C.UTF-8",
      },
    },
    // One of them lasts only as long as its session.
    helpers: /\/(codex-path|codex-arg0\w+)$/,
  },
};
