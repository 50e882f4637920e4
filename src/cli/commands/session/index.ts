import { command } from "../../kit/command.ts";

export default command({
  description: "See agents' sessions, and bind one to a task",
  examples: ["wt session list", "wt session enter fix-login --session 01a2ae10"],
  subCommands: {
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    enter: () => import("./enter.ts"),
    exit: () => import("./exit.ts"),
    attend: () => import("./attend.ts"),
  },
});
