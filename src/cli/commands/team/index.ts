import { command } from "../../kit/command.ts";

export default command({
  description: "Split a repository among agents that each own some paths",
  examples: ["wt team propose > team.json", "wt team init --topology team.json", "wt team status"],
  subCommands: {
    init: () => import("./init.ts"),
    status: () => import("./status.ts"),
  },
});
