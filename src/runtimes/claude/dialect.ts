import { textField } from "../../platform/hook-input.ts";
import { checkedPayload } from "../common/payload.ts";
import { JSON_CONTEXT_EVENTS, jsonReply } from "../common/reply.ts";
import { plainToolCall } from "../common/tool-call.ts";
import type { HookDialect, ShellTools } from "../dialect.ts";

/** Claude's name for the worktree of a subagent with `isolation: "worktree"`. */
const SUBAGENT_WORKTREE = /^agent-a?[0-9a-f]{7,}$/;

const shellTools: ShellTools = { Bash: "posix", Monitor: "posix", PowerShell: "powershell" };

export const claudeDialect: HookDialect = {
  parse: (fields) => checkedPayload(fields, ["last_assistant_message", "error"]),
  shellTools,
  toolCall: (payload, directory) => plainToolCall(shellTools, payload, directory),
  contextEvents: JSON_CONTEXT_EVENTS,
  reply: jsonReply,
  heedsAllow: true,
  ownMoves: {
    read({ tool_name: tool, tool_input: input, tool_response: response }) {
      if (tool === "ExitWorktree") return { kind: "exit" };
      if (tool !== "EnterWorktree") return null;
      const [name, path] = [textField(input, "name"), textField(input, "path")];
      return { kind: "enter", name, path, reached: textField(response, "worktreePath") };
    },
    isForSubagent: (name) => SUBAGENT_WORKTREE.test(name),
  },
  traces: {
    session:
      /^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE|PLUGIN_.*)|CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SESSION_(ID|ATTENDED)|(CHILD|MESSAGING|PERSONS|STARTER)_.*))$/,
    imposed: {
      sign: (env) => env.CLAUDECODE,
      values: { GIT_EDITOR: "true", COREPACK_ENABLE_AUTO_PIN: "0", NoDefaultCurrentDirectoryInExePath: "1" },
    },
  },
};
