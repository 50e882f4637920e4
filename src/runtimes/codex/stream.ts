// What `codex exec --json` prints.
import * as v from "valibot";
import { describeCall, parseLine } from "../common/lines.ts";
import type { FailureKind, TurnEvent } from "../runtime.ts";

export const CodexTokens = v.object({
  input_tokens: v.number(),
  cached_input_tokens: v.optional(v.number(), 0),
  output_tokens: v.number(),
});

const Item = v.variant("type", [
  v.object({ type: v.literal("agent_message"), text: v.string() }),
  v.object({
    type: v.literal("command_execution"),
    command: v.string(),
    aggregated_output: v.string(),
    status: v.string(),
  }),
  v.object({ type: v.literal("file_change"), changes: v.array(v.object({ path: v.string() })), status: v.string() }),
  v.object({ type: v.literal("mcp_tool_call"), tool: v.string(), status: v.string() }),
]);

const Line = v.variant("type", [
  v.object({ type: v.literal("thread.started"), thread_id: v.string() }),
  v.object({ type: v.picklist(["item.started", "item.completed"]), item: Item }),
  v.object({
    type: v.literal("turn.completed"),
    usage: CodexTokens,
  }),
  v.object({ type: v.literal("turn.failed"), error: v.object({ message: v.string() }) }),
]);

const StoredOutput = v.object({
  payload: v.object({ output: v.union([v.string(), v.array(v.object({ text: v.optional(v.string(), "") }))]) }),
});

const SANDBOX_COMPLAINT = /Read-only file system|Operation not permitted/;

export function readCodexLine(text: string): TurnEvent[] {
  const line = parseLine(Line, text);
  if (!line) return [];
  if (line.type === "thread.started") return [{ type: "session", id: line.thread_id }];
  if (line.type === "turn.completed") return [{ type: "usage", usage: { ...line.usage, cost_usd: null } }];
  if (line.type === "turn.failed") {
    return [{ type: "failure", kind: diagnoseCodex(line.error.message), text: line.error.message }];
  }
  const { item } = line;
  if (item.type === "agent_message") return line.type === "item.completed" ? [{ type: "text", text: item.text }] : [];
  if (line.type === "item.started") return [{ type: "tool", text: describeItem(item) }];
  return wasDenied(item) ? [{ type: "denied", text: describeItem(item) }] : [];
}

export function diagnoseCodex(text: string): FailureKind {
  if (/401 Unauthorized|not logged in|Missing environment variable/i.test(text)) return "no-login";
  if (/429 Too Many Requests|usage limit|rate limit/i.test(text)) return "rate-limit";
  return text.includes("no rollout found") ? "unknown-session" : "runtime-error";
}

type Call = Exclude<v.InferOutput<typeof Item>, { type: "agent_message" }>;

function describeItem(item: Call): string {
  if (item.type === "command_execution") return describeCall("Shell", item);
  if (item.type === "mcp_tool_call") return item.tool;
  return describeCall("Edit", { path: item.changes.map(({ path }) => path).join(", ") });
}

/** Codex has no word for it: the sandbox shows only as a failed edit, or in a command's own complaint. */
function wasDenied(item: Call): boolean {
  if (item.status === "declined") return true;
  if (item.type !== "command_execution") return item.type === "file_change" && item.status === "failed";
  return SANDBOX_COMPLAINT.test(item.aggregated_output);
}

/** The sandbox's complaints in a line of a stored session. */
export function complaintsIn(line: string): string[] {
  const output = (SANDBOX_COMPLAINT.test(line) && parseLine(StoredOutput, line)?.payload.output) || "";
  const text = typeof output === "string" ? output : output.map((part) => part.text).join("\n");
  const complaint = text.split("\n").find((part) => SANDBOX_COMPLAINT.test(part));
  return complaint ? [describeCall("Shell", { command: complaint })] : [];
}
