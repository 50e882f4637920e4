import { command } from "../../../kit/command.ts";

export default command({
  description: "See the agent types, from which agents are started as jobs need them",
  details: 'They are defined under "agents" in the user settings.',
  examples: ["wt agent type list", "wt agent type show planner"],
  subCommands: { list: () => import("./list.ts"), show: () => import("./show.ts") },
});
