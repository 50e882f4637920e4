// Runs before every shell command of an agent. Nearly all are unrelated, and for those nothing more is loaded: not
// even node:fs, whose import costs more than all that is done here.

import { mayReachGitHub } from "../../guard/mentions.ts";
import { LIMITS } from "../../platform/limits.ts";
import type { AgentName } from "../../runtimes/runtime.ts";

export async function runGuardHook(runtime: AgentName): Promise<void> {
  const text = await Bun.stdin
    .slice(0, LIMITS.hookPayload + 1)
    .text()
    .catch(() => "");
  if (!isUnrelated(text)) await (await import("./answer.ts")).answerPayload(text, runtime);
}

/** A glance at the payload, which is validated only if it turns out to matter. */
function isUnrelated(text: string): boolean {
  try {
    return !mayReachGitHub(JSON.parse(text).tool_input.command);
  } catch {
    return false;
  }
}
