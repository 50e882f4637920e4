import type { HookDialect, ShellTools } from "../dialect.ts";
import { checkedPayload } from "./payload.ts";
import { plainToolCall } from "./tool-call.ts";

const shellTools: ShellTools = { Bash: "posix" };

/** The reading half of a dialect whose payloads `normalize` puts in Claude Code's words. */
export function translated(
  normalize: (fields: Record<string, unknown>) => Record<string, unknown>,
  failureFields?: string[],
): Pick<HookDialect, "normalize" | "parse" | "shellTools" | "toolCall"> {
  return {
    normalize,
    parse: (fields) => checkedPayload(normalize(fields), failureFields),
    shellTools,
    toolCall: (payload, directory) => plainToolCall(shellTools, payload, directory),
  };
}
