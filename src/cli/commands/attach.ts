import { occupantsOf } from "../../model/leases.ts";
import { refused } from "../../platform/errors.ts";
import type { Row } from "../../rows/rows.ts";
import { revealPane } from "../../rows/tmux/index.ts";
import { openAgentOf } from "../../sessions/steering/agent.ts";
import { recreateFolder } from "../../tasks/create/recreate.ts";
import { refreshPills } from "../../tasks/pills.ts";
import { findRow, focusRow, openRow } from "../../tasks/row.ts";
import type { Task } from "../../tasks/task.ts";
import { updateTask } from "../../tasks/task.ts";
import { agentEdit, agentFlags } from "../kit/agent-flags.ts";
import type { Parsed } from "../kit/arguments.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag, taskArgument } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { askTrust, remark, targetLead } from "../kit/target.ts";

export const attachArguments = { name: taskArgument, ...agentFlags, repo: repoFlag, json: jsonFlag } as const;

export default command({
  description: "Go to a task's row, opening it and resuming its agent if need be",
  details: "A folder that was deleted by hand is made again from its branch. With no terminal, the row is only opened.",
  examples: ["wt attach fix-login", 'wt attach fix-login -a codex -p "Review what is here"'],
  args: attachArguments,
  async run(args) {
    const task = await readyToAttach(await targetLead(args), args);
    const elsewhere = await rowOfRunningAgent(task);
    const { row, remarks } = elsewhere ? { row: elsewhere, remarks: [] } : await openRow(task);
    remark(remarks);
    if (row && isInteractive() && !args.json) await focusRow(row);
    else
      answer(args.json, { name: task.name, path: task.path, row }, () =>
        row ? `${task.name} is in the ${row.kind} row ${row.id}` : "",
      );
    await refreshPills(task.repo);
  },
});

/** The task with its folder there, and with the agent and brief that the flags give it. */
export async function readyToAttach(task: Task, args: Parsed<typeof agentFlags>): Promise<Task> {
  const [occupant] = occupantsOf(task);
  if (occupant && (args.prompt ?? args["prompt-file"] ?? args.agent ?? args.model) !== undefined) {
    throw refused(
      "running",
      `"${task.name}" is in use by ${occupant.label}.`,
      `End that first, or go to it with: wt attach ${task.name}`,
    );
  }
  const edit = agentEdit(task, args);
  if (!task.missing) return updateTask(task, edit);
  const prepared = await recreateFolder(task, askTrust);
  log.info(`Made ${task.path} again from its branch.`);
  remark(prepared.remarks);
  return updateTask(prepared.task, edit);
}

/** A team's member, or a session that entered the task, is at work in a tmux pane that is not the task's own row. */
async function rowOfRunningAgent(task: Task): Promise<Row | null> {
  const terminal = openAgentOf(task)?.terminal;
  return terminal?.kind === "tmux" && !(await findRow(task)) ? revealPane(terminal) : null;
}
