import { command } from "../../kit/command.ts";

export default command({
  description: "Turn a Markdown plan into tasks",
  examples: ["wt goal import --file GOAL.md"],
  subCommands: { import: () => import("./import.ts") },
});
