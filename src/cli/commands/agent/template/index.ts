import { command } from "../../../kit/command.ts";

export default command({
  description: "Keep snapshots of instructions for agents",
  details: "A job reads the snapshot, never the source, so an edit counts only after `update`.",
  examples: ["wt agent template list", "wt agent template draft release-planner"],
  subCommands: {
    list: () => import("./list.ts"),
    draft: () => import("./draft.ts"),
    validate: () => import("./validate.ts"),
    add: () => import("./add.ts"),
    diff: () => import("./diff.ts"),
    update: () => import("./update.ts"),
  },
});
