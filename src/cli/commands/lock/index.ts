import { command } from "../../kit/command.ts";

export default command({
  description: "See who holds branches, sessions and checkouts",
  details: "A branch is its owner's until the task is merged. A session or checkout is held only while a job runs.",
  examples: ["wt lock list", "wt lock release task-001"],
  subCommands: {
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    release: () => import("./release.ts"),
  },
});
