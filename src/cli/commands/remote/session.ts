import { failed } from "../../../platform/errors.ts";
import { hasViewer } from "../../../rows/tmux/index.ts";
import { stopAgent } from "../../../sessions/steering/stop.ts";
import { openRowHere } from "../../../tasks/row.ts";
import { agentFlags } from "../../kit/agent-flags.ts";
import { command } from "../../kit/command.ts";
import { repoFlag, taskArgument } from "../../kit/flags.ts";
import { printJson } from "../../kit/output.ts";
import { remark, targetLead } from "../../kit/target.ts";
import { readyToAttach } from "../attach.ts";

export const sessionArguments = {
  name: taskArgument,
  ...agentFlags,
  "restart-agent": { type: "boolean", description: "End its running agent first, then resume it" },
  repo: repoFlag,
} as const;

export default command({
  description: "See that a task has its tmux session and its agent",
  examples: ["wt remote session fix-login"],
  args: sessionArguments,
  async run(args) {
    const found = await targetLead(args);
    if (args["restart-agent"]) await stopAgent(found);
    const task = await readyToAttach(found, args);
    const { row, remarks } = await openRowHere(task);
    if (!row) throw failed("no-rows", remarks.join(" "), "Run: wt doctor");
    remark(remarks);
    printJson({ name: task.name, repo: task.repo.root, path: task.path, watched: await hasViewer(row) });
  },
});
