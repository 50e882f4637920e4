import { textField } from "../../platform/hook-input.ts";
import { patchPaths } from "../common/patch.ts";
import { checkedPayload } from "../common/payload.ts";
import { JSON_CONTEXT_EVENTS, jsonReply } from "../common/reply.ts";
import { inDirectory, plainToolCall } from "../common/tool-call.ts";
import type { HookDialect, ShellTools } from "../dialect.ts";
import { rewriteCall } from "./rewrite.ts";

/** The model calls it `exec_command`. What it types into a running shell, with `write_stdin`, fires no hook. */
const shellTools: ShellTools = { Bash: "posix" };

export const codexDialect: HookDialect = {
  parse: checkedPayload,
  shellTools,
  toolCall(payload, directory) {
    const patch = payload.tool_name === "apply_patch" ? textField(payload.tool_input, "command") : undefined;
    if (patch === undefined) return plainToolCall(shellTools, payload, directory);
    return { kind: "edit", paths: patchPaths(patch).map((path) => inDirectory(directory, path)) };
  },
  contextEvents: JSON_CONTEXT_EVENTS,
  reply: jsonReply,
  rewriteCall,
  // Plain `codex` leaves its sessions to one background server.
  isSharedServer: (commandLine) => /codex app-server .*--managed-daemon/.test(commandLine),
};
