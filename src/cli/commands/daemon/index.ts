import { command } from "../../kit/command.ts";

export default command({
  description: "Run queued jobs in the background",
  details: "There is one daemon for all repos. Its agents get the environment of the shell that started it.",
  examples: ["wt daemon start --workers 4", "wt daemon status"],
  subCommands: {
    start: () => import("./start.ts"),
    run: () => import("./run.ts"),
    stop: () => import("./stop.ts"),
    restart: () => import("./restart.ts"),
    status: () => import("./status.ts"),
    logs: () => import("./logs.ts"),
  },
});
