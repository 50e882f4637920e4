import * as v from "valibot";
import { judgeLine } from "../../guard/judge.ts";
import type { Verdict } from "../../guard/verdict.ts";
import { validate } from "../../platform/validate.ts";

const schema = v.object({
  hook_event_name: v.optional(v.string(), "PreToolUse"),
  tool_name: v.optional(v.string(), "Bash"),
  tool_input: v.object({ command: v.string() }),
  cwd: v.optional(v.string(), () => process.cwd()),
  session_id: v.optional(v.string()),
  agent_id: v.optional(v.string()),
});

export async function judgePayload(data: unknown): Promise<Verdict | { verdict: "none" }> {
  const payload = validate(schema, data, "The hook's payload");
  // Codex gives the text of a patch as `command` too.
  if (payload.hook_event_name !== "PreToolUse" || payload.tool_name !== "Bash") return { verdict: "none" };
  return judgeLine(payload.tool_input.command, payload.cwd);
}
