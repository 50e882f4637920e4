// Puts an answer in each CLI's own words. Codex runs a denied command if the reply has a field it does not know.

import { carriesContext, type HookAnswer } from "../../sessions/hook/event.ts";
import type { AgentName } from "../runtime.ts";
import type { EventName } from "./payload.ts";

/** What only the binding may say, besides what any handler may. */
export type Answer = HookAnswer & {
  /** Claude's PreToolUse: put this question to the person. */
  ask?: string;
  /** Claude's PermissionRequest. */
  approve?: boolean;
  /** Codex's PreToolUse: the call's new input. */
  input?: object;
};

export type Reply = { stdout?: string; stderr?: string; code?: number };

export function mergeAnswers(answers: Answer[]): Answer {
  const merged: Answer = Object.assign({}, ...answers);
  for (const key of ["deny", "block", "context", "warning"] as const) {
    const texts: string[] = [];
    for (const { [key]: text } of answers) if (text) texts.push(text);
    merged[key] = texts.join("\n\n") || undefined;
  }
  return merged;
}

export function replyTo(runtime: AgentName, name: EventName, answer: Answer): Reply {
  const block = name === "Stop" ? answer.block : undefined;
  const context = carriesContext(name, { runtime }) ? answer.context : undefined;
  if (runtime === "kimi") {
    const refusal = name === "PreToolUse" ? answer.deny : block;
    return refusal ? { stderr: refusal, code: 2 } : { stdout: context };
  }
  const decision = decisionOn(name, answer);
  const stdout = JSON.stringify({
    ...(block && { decision: "block", reason: block }),
    systemMessage: answer.warning,
    hookSpecificOutput:
      decision || context ? { hookEventName: name, ...decision, additionalContext: context } : undefined,
  });
  return stdout === "{}" ? {} : { stdout };
}

function decisionOn(name: EventName, { deny, ask, approve, input }: Answer): object | undefined {
  if (name === "PermissionRequest" && approve) return { decision: { behavior: "allow" } };
  if (name !== "PreToolUse") return undefined;
  if (deny) return { permissionDecision: "deny", permissionDecisionReason: deny };
  if (ask) return { permissionDecision: "ask", permissionDecisionReason: ask };
  // Codex ignores a rewrite without "allow", which there approves nothing: its sandbox and prompts still apply.
  return input && { permissionDecision: "allow", updatedInput: input };
}
