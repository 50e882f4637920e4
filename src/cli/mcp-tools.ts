import { TASK_TOOLS } from "../daemon/tools.ts";
import type { McpTool } from "../sessions/mcp/tool.ts";
import { TEAM_TOOLS } from "../teams/tools.ts";

/** What the layers above sessions add to `wt mcp`, for every runtime. */
export const MCP_TOOLS: McpTool[] = [...TASK_TOOLS, ...TEAM_TOOLS];
