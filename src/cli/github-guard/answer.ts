import { resolve } from "node:path";
import * as v from "valibot";
import { judgeLine } from "../../guard/judge.ts";
import { looksGoverned } from "../../guard/mentions.ts";
import { cannotJudge, type Verdict } from "../../guard/verdict.ts";
import { asWtError } from "../../platform/errors.ts";
import { fieldsOf } from "../../platform/hook-input.ts";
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
  tool_input: v.object({ command: v.string(), cwd: v.fallback(v.string(), "") }),
  cwd: v.optional(v.string(), () => process.cwd()),
  session_id: v.optional(v.string(), ""),
});

/** Claude's Monitor can watch a WebSocket in place of a command. */
const watchSchema = v.object({ tool_input: v.object({ ws: v.object({}), command: v.optional(v.never()) }) });

/** Answers only in words that the CLI knows: on anything else it runs the command. */
export async function answerPayload(text: string, runtime: AgentName): Promise<never> {
  const answer = await judgePayload(text, runtime).catch((error: unknown) => afterFailure(error, text));
  const { reply, heedsAllow } = dialectOf(runtime);
  const reason = `github-guard: ${answer?.reason}`;
  const allowed = { hookEventName: "PreToolUse", permissionDecision: "allow", permissionDecisionReason: reason };
  const { stdout, stderr, code = 0 } = answer?.verdict === "deny" ? reply("PreToolUse", { deny: reason }) : {};
  if (answer?.verdict === "allow" && heedsAllow) console.log(JSON.stringify({ hookSpecificOutput: allowed }));
  if (stdout) console.log("%s", stdout);
  if (stderr) await Bun.write(Bun.stderr, `${stderr}\n`);
  // A question to GitHub that outlived the deadline must not hold the answer back.
  process.exit(code);
}

async function judgePayload(text: string, runtime: AgentName): Promise<Verdict | null> {
  checkSize(Buffer.byteLength(text), LIMITS.hookPayload, PAYLOAD);
  const { shellTools, rewriteCall, normalize } = dialectOf(runtime);
  const sent: unknown = JSON.parse(text);
  const payload = normalize ? normalize(fieldsOf(sent)) : sent;
  const { hook_event_name: event, tool_name: tool } = validate(eventSchema, payload, PAYLOAD);

  // Codex gives the text of a patch as `command` too.
  if (event !== "PreToolUse" || !Object.hasOwn(shellTools, tool) || v.is(watchSchema, payload)) return null;
  const { session_id: session, cwd, tool_input: input } = validate(callSchema, payload, PAYLOAD);
  // `wt hook` moves a bound session's command into its worktree, but each hook is shown the command as it was.
  const directory = rewriteCall ? (await import("../../sessions/directory.ts")).boundDirectory(session, cwd) : cwd;
  const verdict = await judgeLine(input.command, normalize ? resolve(directory, input.cwd) : directory);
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
