import { refused } from "../../platform/errors.ts";
import { recreateFolder } from "../../tasks/create/recreate.ts";
import { occupantsOf } from "../../tasks/occupants.ts";
import { focusRow, openRow } from "../../tasks/row.ts";
import { agentFlags, applyAgentFlags } from "../kit/agent-flags.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag, taskArgument } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { askTrust, remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Go to a task's row, opening it and resuming its agent if need be",
  details: "A folder that was deleted by hand is made again from its branch. With no terminal, the row is only opened.",
  examples: ["wt attach fix-login", 'wt attach fix-login -a codex -p "Review what is here"'],
  args: { name: taskArgument, ...agentFlags, repo: repoFlag, json: jsonFlag },
  async run(args) {
    let task = await targetTask(args);
    const [occupant] = occupantsOf(task.path);
    if (occupant && (args.prompt ?? args["prompt-file"] ?? args.agent ?? args.model) !== undefined) {
      throw refused(
        "running",
        `"${task.name}" is in use by ${occupant.label}.`,
        `End that first, or go to it with: wt attach ${task.name}`,
      );
    }
    if (task.missing) {
      const prepared = await recreateFolder(task, askTrust);
      task = prepared.task;
      log.info(`Made ${task.path} again from its branch.`);
      remark(prepared.remarks);
    }
    const { row, remarks } = await openRow(applyAgentFlags(task, args));
    remark(remarks);
    if (row && isInteractive() && !args.json) return void (await focusRow(row));
    answer(args.json, { name: task.name, path: task.path, row }, () =>
      row ? `${task.name} is in the ${row.kind} row ${row.id}` : "",
    );
  },
});
