// `opencode run --format json`, and what it prints.

import * as v from "valibot";
import { parseJsonc } from "../../platform/jsonc.ts";
import { validate } from "../../platform/validate.ts";
import { withModel } from "../common/arguments.ts";
import { describeCall, parseLine, ToolInput } from "../common/lines.ts";
import type { FailureKind, Headless, Policy, TurnEvent } from "../runtime.ts";
import { storedSessions, storedUsage } from "./sessions.ts";

const READING = { "*": "deny", read: "allow", glob: "allow", grep: "allow", list: "allow" };

/** OpenCode has no sandbox, and a subagent has permissions of its own, so these leave out both the shell and those. */
const PERMISSIONS: Partial<Record<Policy, object>> = {
  "read-only": READING,
  "workspace-write": { ...READING, edit: "allow", todowrite: "allow", skill: "allow" },
};

const sessionID = v.string();
const Line = v.variant("type", [
  v.object({ type: v.literal("step_start"), sessionID }),
  v.object({ type: v.literal("text"), part: v.object({ text: v.string() }) }),
  v.object({
    type: v.literal("tool_use"),
    part: v.object({ tool: v.string(), state: v.object({ input: ToolInput, error: v.optional(v.string(), "") }) }),
  }),
  v.object({
    type: v.literal("error"),
    error: v.object({
      name: v.string(),
      data: v.optional(v.object({ message: v.optional(v.string()), statusCode: v.optional(v.number()) }), {}),
    }),
  }),
]);

const Config = v.looseObject({ agent: v.optional(v.looseObject({})) });

export const opencodeHeadless: Headless = {
  policies: ["read-only", "workspace-write", "danger-full-access"],
  login: "opencode auth login",
  belongsElsewhere: (session, cwd) => storedSessions().some(({ id, directory }) => id === session && directory !== cwd),
  command({ prompt, cwd, policy, model, session, fork }) {
    const permission = PERMISSIONS[policy];
    const resume = session === null ? [] : [`--session=${session}`, ...(fork ? ["--fork"] : [])];
    const flags = [permission ? "--agent=coppice" : "--auto", ...withModel({ args: [], model }), ...resume];
    const env = permission && { OPENCODE_CONFIG_CONTENT: withAgent(permission) };
    return { argv: ["opencode", "run", "--format=json", `--dir=${cwd}`, ...flags], input: prompt, env };
  },
  storedUsage,
  readLine,
  diagnose,
  resolveSession: (reference, cwd) =>
    storedSessions().find(({ id, directory }) => (reference === "last" ? directory === cwd : id === reference))?.id ??
    null,
};

/** An agent's own permissions come after all others, so no setting of the user's or the repository's widens them. */
function withAgent(permission: object): string {
  const source = "OPENCODE_CONFIG_CONTENT";
  const config = validate(Config, parseJsonc(process.env[source] ?? "", source) ?? {}, source);
  return JSON.stringify({ ...config, agent: { ...config.agent, coppice: { mode: "primary", permission } } });
}

function readLine(text: string): TurnEvent[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  if (line.type === "step_start") return [{ type: "session", id: line.sessionID }];
  if (line.type === "text") return [{ type: "text", text: line.part.text }];
  if (line.type === "error") {
    const { name, data } = line.error;
    const kind =
      data.statusCode === 401 || name === "ProviderAuthError"
        ? "no-login"
        : data.statusCode === 429
          ? "rate-limit"
          : "runtime-error";
    return [{ type: "failure", kind, text: data.message ?? name }];
  }
  const call = describeCall(line.part.tool, line.part.state.input);
  const isDenied = /^The user (rejected permission|has specified a rule)/.test(line.part.state.error);
  return [{ type: isDenied ? "denied" : "tool", text: call }];
}

function diagnose(text: string): FailureKind {
  return text.includes("Session not found") ? "unknown-session" : "runtime-error";
}
