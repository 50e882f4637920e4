import type { McpTool } from "../sessions/mcp/tool.ts";

/** What the layers above sessions add to `wt mcp`, for every runtime. */
export const MCP_TOOLS: McpTool[] = [];
