import { endSession, requireRemoved } from "../../../remote/session.ts";
import { command } from "../../kit/command.ts";
import { taskArgument } from "../../kit/flags.ts";
import { rootArgument } from "./upload-pack.ts";

export default command({
  description: "End the tmux session of a task that has been removed",
  examples: ["wt remote end ~/shop fix-login"],
  skipsLogin: true,
  args: {
    root: rootArgument,
    name: taskArgument,
    check: { type: "boolean", description: "Only fail unless the task is gone" },
  },
  async run({ root, name, check }) {
    requireRemoved(root, name);
    if (!check) await endSession(root, name);
  },
});
