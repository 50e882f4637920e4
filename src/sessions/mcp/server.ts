// `wt mcp`. It keeps nothing in memory: Codex starts another server for each subagent.

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import * as v from "valibot";
import { findSession, newSession, updateSession } from "../../model/sessions.ts";
import { explained, usage } from "../../platform/errors.ts";
import { validate } from "../../platform/validate.ts";
import { VERSION } from "../../platform/version.ts";
import { AGENT_NAMES, dialectOf } from "../../runtimes/registry.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import { enclosingSession } from "../choose.ts";
import { ANSWER_SECONDS, type Caller, type McpTool } from "./tool.ts";
import { WORKTREE_TOOLS } from "./worktree-tools.ts";

/** Serves on stdio until the client closes it. */
export async function serveMcp(extraTools: McpTool[]): Promise<void> {
  const server = new Server({ name: "wt", version: VERSION }, { capabilities: { tools: {} } });
  // Only a hook that rewrites calls can apply a binding that these tools make.
  const offered = (): McpTool[] => {
    const client = server.getClientVersion()?.name.toLowerCase() ?? "";
    const cannotBind = AGENT_NAMES.some((name) => client.includes(name) && !dialectOf(name).rewriteCall);
    return cannotBind ? extraTools : [...WORKTREE_TOOLS, ...extraTools];
  };
  // One at a time, so that two calls to enter cannot both find the session at the root.
  let queue: Promise<unknown> = Promise.resolve();
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: offered().map(describe) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const result = queue.then(() => call(server, offered(), params));
    queue = result;
    return result;
  });
  await server.connect(new StdioServerTransport());
}

function describe({ name, description, parameters }: McpTool): Tool {
  const entries = Object.entries(parameters);
  const properties = Object.fromEntries(
    entries.map(([key, { description }]) => [key, { type: "string", description }]),
  );
  const required = entries.flatMap(([key, parameter]) => (parameter.required ? [key] : []));
  return { name, description, inputSchema: { type: "object", properties, required, additionalProperties: false } };
}

async function call(server: Server, tools: McpTool[], params: CallToolRequest["params"]): Promise<CallToolResult> {
  try {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw usage("unknown-tool", `There is no tool ${params.name}.`, "List the tools again.");
    const result = await tool.call(checkedInput(tool, params.arguments), callerOf(server, params._meta));
    return { content: [{ type: "text", text: JSON.stringify(result ?? null) }] };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: explained(error) }] };
  }
}

/** Models fill a parameter that they do not need with null or "". */
function checkedInput({ name, parameters }: McpTool, input: unknown): Record<string, string | undefined> {
  const optional = v.pipe(
    v.nullish(v.string(), ""),
    v.transform((text) => text || undefined),
  );
  const entries = Object.entries(parameters).map(
    ([key, { required }]) => [key, required ? v.string() : optional] as const,
  );
  return validate(v.strictObject(Object.fromEntries(entries)), input ?? {}, name);
}

function callerOf(server: Server, meta: unknown): Caller {
  const [named] = AGENT_NAMES.flatMap((runtime) => {
    const caller = runtimeOf(runtime).caller?.ofToolCall?.(meta ?? {});
    return caller ? { runtime, ...caller } : [];
  });
  const session = named
    ? (findSession(named.id) ?? newSession(named.id, named.runtime, process.cwd()))
    : enclosingSession();
  return {
    session,
    directory: session?.worktree ?? session?.home ?? process.cwd(),
    isSubagent: named?.isSubagent ?? false,
    confirm(message) {
      // No hook reports this dialog, and nothing may be typed into it. The call's own PostToolUse ends the wait.
      if (session?.process) updateSession(session, { state: "waiting" });
      return ask(server, message);
    },
  };
}

/** A client that cannot ask, or a person who does not answer, means no. */
async function ask(server: Server, message: string): Promise<boolean> {
  const question = { message, requestedSchema: { type: "object", properties: {} } } as const;
  const reply = await server.elicitInput(question, { timeout: ANSWER_SECONDS * 1000 }).catch(() => null);
  return reply?.action === "accept";
}
