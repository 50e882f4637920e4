import type { McpTool } from "../sessions/mcp/tool.ts";
import { TEAM_TOOLS } from "../teams/tools.ts";

/** What the layers above sessions add to `wt mcp`, for every runtime. */
export const MCP_TOOLS: McpTool[] = [...TEAM_TOOLS];
