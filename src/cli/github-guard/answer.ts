import * as v from "valibot";
import { judgeLine } from "../../guard/judge.ts";
import { looksGoverned } from "../../guard/mentions.ts";
import { cannotJudge, type Verdict } from "../../guard/verdict.ts";
import { asWtError } from "../../platform/errors.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { validate } from "../../platform/validate.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { AgentName } from "../../runtimes/runtime.ts";

const PAYLOAD = "The hook's payload";
const eventSchema = v.object({
  hook_event_name: v.optional(v.string(), "PreToolUse"),
  tool_name: v.optional(v.string(), "Bash"),
});
const callSchema = v.object({
  tool_input: v.object({ command: v.string() }),
  cwd: v.optional(v.string(), () => process.cwd()),
  session_id: v.optional(v.string(), ""),
});

/** Claude's Monitor can watch a WebSocket in place of a command. */
const watchSchema = v.object({ tool_input: v.object({ ws: v.object({}), command: v.optional(v.never()) }) });

/** Always exits 0 and prints only fields that both agents know: on anything else they run the command. */
export async function answerPayload(text: string, runtime: AgentName): Promise<never> {
  const answer = await judgePayload(text, runtime).catch((error: unknown) => afterFailure(error, text));
  if (answer?.verdict === "deny" || (answer?.verdict === "allow" && dialectOf(runtime).heedsAllow)) {
    const decision = { permissionDecision: answer.verdict, permissionDecisionReason: `github-guard: ${answer.reason}` };
    console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } }));
  }
  // A question to GitHub that outlived the deadline must not hold the answer back.
  process.exit(0);
}

async function judgePayload(text: string, runtime: AgentName): Promise<Verdict | null> {
  checkSize(Buffer.byteLength(text), LIMITS.hookPayload, PAYLOAD);
  const payload: unknown = JSON.parse(text);
  const { hook_event_name: event, tool_name: tool } = validate(eventSchema, payload, PAYLOAD);
  const { shellTools, rewriteCall } = dialectOf(runtime);
  // Codex gives the text of a patch as `command` too.
  if (event !== "PreToolUse" || !Object.hasOwn(shellTools, tool) || v.is(watchSchema, payload)) return null;
  const { session_id: session, cwd, tool_input: input } = validate(callSchema, payload, PAYLOAD);
  // `wt hook` moves a bound session's command into its worktree, but each hook is shown the command as it was.
  const directory = rewriteCall ? (await import("../../sessions/directory.ts")).boundDirectory(session, cwd) : cwd;
  const verdict = await judgeLine(input.command, directory);
  // Every line is read as bash, which is enough to deny one in another language, but not to vouch for it.
  return verdict?.verdict === "allow" && shellTools[tool] !== "posix" ? null : verdict;
}

/** A payload over the limit was not read to its end, so it may hold anything. */
function afterFailure(error: unknown, text: string): Verdict | null {
  const { message, details } = asWtError(error);
  if (details.code === "too-large") return cannotJudge(message, details.next);
  const isGoverned = looksGoverned(text.replace(/\\[nt]/g, " "));
  return isGoverned ? cannotJudge(`${PAYLOAD} cannot be read (${message}).`, "Ask the user to run: wt doctor") : null;
}
