import { command } from "../../kit/command.ts";

export default command({
  description: "Turn a Markdown plan into tasks, and run them",
  examples: ["wt goal run GOAL.md", "wt goal import GOAL.md"],
  subCommands: { run: () => import("./run.ts"), import: () => import("./import.ts") },
});
