import { command } from "../../kit/command.ts";

export default command({
  description: "Set up each agent's hooks, and the MCP server and skills where it takes them",
  examples: ["wt plugin install", "wt plugin doctor codex"],
  subCommands: {
    install: () => import("./install.ts"),
    uninstall: () => import("./uninstall.ts"),
    doctor: () => import("./doctor.ts"),
  },
});
