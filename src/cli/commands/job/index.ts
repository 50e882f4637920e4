import { command } from "../../kit/command.ts";

export default command({
  description: "Follow and control jobs",
  details: "A job is one unattended turn of an agent. Queue one with `wt agent run` or `wt task run`.",
  examples: ["wt job list", "wt job watch job-12"],
  subCommands: {
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    events: () => import("./events.ts"),
    watch: () => import("./watch.ts"),
    run: () => import("./run.ts"),
    retry: () => import("./retry.ts"),
    resume: () => import("./resume.ts"),
    cancel: () => import("./cancel.ts"),
    kill: () => import("./kill.ts"),
  },
});
