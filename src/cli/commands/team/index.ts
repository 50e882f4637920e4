import { command } from "../../kit/command.ts";

export default command({
  description: "Split a repository among agents that each own some paths",
  examples: ["wt team propose > team.json", "wt team init --topology team.json", "wt team status"],
  subCommands: {
    propose: () => import("./propose.ts"),
    init: () => import("./init.ts"),
    status: () => import("./status.ts"),
    up: () => import("./up.ts"),
    watch: () => import("./watch.ts"),
    close: () => import("./close.ts"),
  },
});
