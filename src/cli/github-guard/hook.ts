// Runs before every shell command of an agent. Nearly all are unrelated, and for those nothing more is loaded.
import { looksGoverned, mayReachGitHub } from "../../guard/mentions.ts";
import { asWtError } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { LIMITS } from "../../platform/limits.ts";

export type Runtime = "claude" | "codex";

/** Always exits 0 and prints only fields that both agents know: on anything else they run the command. */
export async function runHook(runtime: Runtime): Promise<never> {
  const { verdict, reason } = await decide();
  // Codex has no use for `allow`.
  if (verdict === "deny" || (verdict === "allow" && runtime === "claude")) {
    const decision = { permissionDecision: verdict, permissionDecisionReason: `github-guard: ${reason}` };
    console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } }));
  }
  // A question to GitHub that outlived the deadline must not hold the answer back.
  process.exit(0);
}

async function decide(): Promise<{ verdict: string; reason?: string }> {
  let text = "";
  try {
    text = readText("-", LIMITS.hookPayload);
    const payload: unknown = JSON.parse(text);
    if (!mayReachGitHub(commandOf(payload))) return { verdict: "none" };
    return await (await import("./payload.ts")).judgePayload(payload);
  } catch (error) {
    const { message, details } = asWtError(error);
    if (details.code !== "too-large" && !looksGoverned(text)) return { verdict: "none" };
    return {
      verdict: "deny",
      reason: `This command could not be judged. ${message} Run the git or gh command on its own.`,
    };
  }
}

/** A glance at the payload, which is validated only if it turns out to matter. */
function commandOf(payload: unknown): string {
  const input = payload instanceof Object && "tool_input" in payload ? payload.tool_input : null;
  return input instanceof Object && "command" in input ? String(input.command) : "";
}
