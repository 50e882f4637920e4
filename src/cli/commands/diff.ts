import { openScratch, snapshotTree } from "../../git/snapshot.ts";
import { memberLabel } from "../../model/sets.ts";
import { failed, messageOf } from "../../platform/errors.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { printable } from "../../platform/text.ts";
import { preferredRows } from "../../rows/choose.ts";
import { rowKey } from "../../tasks/row.ts";
import { coveredBy, inMember } from "../../tasks/set.ts";
import { forkPoint, plainDiff, readDiff } from "../../tasks/status/history.ts";
import { readState, type TaskState } from "../../tasks/status/status.ts";
import { type Task, whileThere } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log, paint, print, printJson } from "../kit/output.ts";
import { pageDiff } from "../kit/pager.ts";
import { type Answered, withSet } from "../kit/set.ts";
import { remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Show all that a task has changed since it left its base, committed or not",
  examples: ["wt diff fix-login", "wt diff --stat", "wt diff fix-login --turn 2"],
  skipsLogin: true,
  args: {
    name: optionalTaskArgument,
    turn: { type: "integer", min: 1, valueHint: "n", description: "Only what this turn changed; see wt read --all" },
    stat: { type: "boolean", description: "Only the files and their sizes" },
    "no-viewer": { type: "boolean", description: "In cmux, show it on the terminal rather than in a panel" },
    only: onlyFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const named = await targetTask(args);
    const stat = args.stat ? ["--stat"] : [];
    if (args.turn !== undefined) return showTurn(named, args.turn, stat, args.json);
    const members = await coveredBy(named, args.only);
    const all: Answered<{ name: string; diff: string }>[] = [];
    for (const task of members) {
      const label = members.length > 1 && !args.json ? memberLabel(task) : null;
      if (label && args.stat) print(paint("bold", printable(label)));
      const flags = label ? [...stat, `--src-prefix=a/${label}/`, `--dst-prefix=b/${label}/`] : stat;
      const show = async (): Promise<void> => {
        const state = await readState(task);
        if (!args.json && isTerminal(1) && !task.missing)
          return showOnTerminal(state, flags, flags.length === 0 && !args["no-viewer"]);
        const diff = await readDiff(state, flags);
        all.push({ task, value: { name: task.name, diff } });
        if (!args.json && diff) print(diff);
      };
      await inMember(task, () => whileThere(task, show()));
    }
    if (args.json) printJson(withSet(named, all));
  },
});

async function showOnTerminal(state: TaskState, flags: string[], mayUseViewer: boolean): Promise<void> {
  const { task } = state;
  const from = await forkPoint(state);
  if (!from)
    throw failed("no-base", `"${task.name}" cannot be compared: ${state.standing.why}.`, "Look at it with git.");
  if (mayUseViewer && (await showInViewer(state))) return;
  using scratch = openScratch(task.repo);
  await pageDiff(task.path, [...flags, from, await snapshotTree(task, scratch), "--"], scratch);
}

async function showTurn(task: Task, turn: number, flags: string[], json: boolean): Promise<void> {
  const { changeOfTurn } = await import("../../tasks/checkpoints/history.ts");
  using scratch = openScratch(task.repo);
  const { range, left_out, remarks } = await changeOfTurn(task, turn, scratch);
  if (range[0] === range[1] && !json)
    log.info(`Turn ${turn} changed no file${left_out.length > 0 ? " that checkpoints hold" : ""}.`);
  else if (json || !isTerminal(1)) {
    const diff = await plainDiff(task.path, [...flags, ...range], scratch);
    answer(json, { name: task.name, turn, diff, left_out }, () => diff);
  } else await pageDiff(task.path, [...flags, ...range], scratch);
  remark(remarks);
}

async function showInViewer({ task, standing: { base } }: TaskState): Promise<boolean> {
  const { showDiff } = preferredRows();
  if (!base || !showDiff) return false;
  try {
    return await showDiff(rowKey(task), base.name);
  } catch (error) {
    log.warn(`Not shown in cmux: ${messageOf(error)}`);
    return false;
  }
}
