// `gemini --output-format stream-json`, and what it prints.

import { dirname, join } from "node:path";
import * as v from "valibot";
import { writeAtomic } from "../../platform/files.ts";
import { withModel } from "../common/arguments.ts";
import { describeCall, parseLine, ToolInput, usageIn } from "../common/lines.ts";
import type { FailureKind, Headless, Policy, TurnEvent } from "../runtime.ts";
import { SHELL_TOOL } from "./dialect.ts";
import { apiMessage, canResumeIn, idOf, readGeminiEntries, transcripts } from "./files.ts";

const rule = (toolName: string | string[], decision: string, priority: number): string =>
  `[[rule]]\ntoolName = ${JSON.stringify(toolName)}\ndecision = "${decision}"\npriority = ${priority}\n`;

/** Its plan mode is no limit: with nobody at the terminal a model may enter and leave that, and may then do anything. */
const LIMITS: Partial<Record<Policy, { mode: string; rules?: string }>> = {
  "read-only": {
    mode: "default",
    rules: rule("*", "deny", 998) + rule(["read_file", "list_directory", "glob", "grep_search"], "allow", 999),
  },
  "workspace-write": { mode: "auto_edit", rules: rule(["enter_plan_mode", "exit_plan_mode", SHELL_TOOL], "deny", 999) },
  "danger-full-access": { mode: "yolo" },
};

const Fault = v.optional(v.object({ type: v.optional(v.string(), ""), message: v.string() }));
const Line = v.variant("type", [
  v.object({ type: v.literal("init"), session_id: v.string() }),
  v.object({ type: v.literal("message"), role: v.literal("assistant"), content: v.string() }),
  v.object({ type: v.literal("tool_use"), tool_name: v.string(), parameters: ToolInput }),
  v.object({ type: v.literal("tool_result"), tool_id: v.string(), error: Fault }),
  v.object({ type: v.literal("result"), error: Fault }),
]);

export const geminiHeadless: Headless = {
  policies: ["read-only", "workspace-write", "danger-full-access"],
  login: "gemini",
  belongsElsewhere(session, cwd) {
    const stored = transcripts(session);
    return stored.length > 0 && !stored.some((path) => canResumeIn(cwd, path));
  },
  command({ prompt, policy, model, session, fork, promptFile }) {
    const { mode = "default", rules } = LIMITS[policy] ?? {};
    const file = join(dirname(promptFile), "policy.toml");
    if (rules) writeAtomic(file, rules);
    const limits = [`--approval-mode=${mode}`, ...(rules ? [`--admin-policy=${file}`] : [])];
    // Gemini cannot fork a session, so a temporary worker begins afresh.
    const resume = session === null || fork ? [] : [`--resume=${session}`];
    const flags = [...limits, ...withModel({ args: [], model }), ...resume];
    return { argv: ["gemini", "--output-format=stream-json", "--skip-trust", ...flags], input: prompt };
  },
  storedUsage: (session) => usageIn(transcripts(session)[0], readGeminiEntries),
  readLine,
  diagnose,
  resolveSession(reference, cwd) {
    const found =
      reference === "last" ? transcripts().find((path) => canResumeIn(cwd, path)) : transcripts(reference)[0];
    return found ? idOf(found) : null;
  },
};

function readLine(text: string): TurnEvent[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  if (line.type === "init") return [{ type: "session", id: line.session_id }];
  if (line.type === "message") return [{ type: "fragment", text: line.content }];
  if (line.type === "tool_use") return [{ type: "tool", text: describeCall(line.tool_name, line.parameters) }];
  if (!line.error) return [];
  const { type, message } = line.error;
  if (line.type === "result") return [{ type: "failure", kind: diagnose(message), text: apiMessage(message) }];
  // A tool that the policy denies outright is not even offered.
  const isDenied =
    /policy_violation|path_not_in_workspace|tool_not_registered/.test(type) || /Path not in workspace/.test(message);
  return isDenied ? [{ type: "denied", text: line.tool_id.replace(/__.*/, "") }] : [];
}

function diagnose(text: string): FailureKind {
  if (/authentication_error|UNAUTHENTICATED|API key not valid|GEMINI_API_KEY|set an Auth method/.test(text))
    return "no-login";
  if (/rate_limit|RESOURCE_EXHAUSTED|exhausted your/.test(text)) return "rate-limit";
  return text.includes("Error resuming session") ? "unknown-session" : "runtime-error";
}
