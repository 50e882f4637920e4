import { command } from "../../kit/command.ts";

export default command({
  description: "Start or find a task by answering questions; run and list a goal's tasks",
  examples: ["wt task", "wt task run task-001 --owner lead", "wt task list"],
  subCommands: { run: () => import("./run.ts"), list: () => import("./list.ts") },
  run: async () => (await import("../../task-picker.ts")).pickTask(),
});
