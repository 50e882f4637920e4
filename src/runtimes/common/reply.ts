// The JSON answer that Claude Code and Codex both read. Codex runs a denied command if it has a field it does not know.
import type { EventName, Reply, WholeAnswer } from "../dialect.ts";

export const JSON_CONTEXT_EVENTS: EventName[] = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "SubagentStart",
];

export function jsonReply(name: EventName, answer: WholeAnswer): Reply {
  const block = name === "Stop" ? answer.block : undefined;
  const context = JSON_CONTEXT_EVENTS.includes(name) ? answer.context : undefined;
  const decision = decisionOn(name, answer);
  const stdout = JSON.stringify({
    ...(block && { decision: "block", reason: block }),
    systemMessage: answer.warning,
    hookSpecificOutput:
      decision || context ? { hookEventName: name, ...decision, additionalContext: context } : undefined,
  });
  return stdout === "{}" ? {} : { stdout };
}

function decisionOn(name: EventName, { deny, ask, approve, input }: WholeAnswer): object | undefined {
  if (name === "PermissionRequest" && approve) return { decision: { behavior: "allow" } };
  if (name !== "PreToolUse") return undefined;
  if (deny) return { permissionDecision: "deny", permissionDecisionReason: deny };
  if (ask) return { permissionDecision: "ask", permissionDecisionReason: ask };
  // Codex ignores a rewrite without "allow", which there approves nothing: its sandbox and prompts still apply.
  return input && { permissionDecision: "allow", updatedInput: input };
}
