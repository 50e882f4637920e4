import { command } from "../kit/command.ts";

export default command({
  description: "Serve Coppice's tools to an agent, over MCP on stdio",
  details: "`wt plugin install` wires it up. It gives Codex the tools EnterWorktree and ExitWorktree.",
  examples: ["codex mcp add wt -- wt mcp"],
  async run() {
    const [{ serveMcp }, { MCP_TOOLS }] = await Promise.all([
      import("../../sessions/mcp/server.ts"),
      import("../mcp-tools.ts"),
    ]);
    await serveMcp(MCP_TOOLS);
  },
});
