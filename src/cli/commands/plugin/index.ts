import { command } from "../../kit/command.ts";

export default command({
  description: "Set up the hooks, MCP server and skills in Claude Code and Codex",
  examples: ["wt plugin install", "wt plugin doctor codex"],
  subCommands: {
    install: () => import("./install.ts"),
    uninstall: () => import("./uninstall.ts"),
    doctor: () => import("./doctor.ts"),
  },
});
