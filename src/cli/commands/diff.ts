import { openScratch, snapshotTree } from "../../git/snapshot.ts";
import { failed, messageOf } from "../../platform/errors.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { preferredRows } from "../../rows/choose.ts";
import { rowKey } from "../../tasks/row.ts";
import { forkPoint, readDiff } from "../../tasks/status/history.ts";
import { readState, type TaskState } from "../../tasks/status/status.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { targetTask } from "../kit/target.ts";

export default command({
  description: "Show all that a task has changed since it left its base, committed or not",
  examples: ["wt diff fix-login", "wt diff --stat"],
  args: {
    name: optionalTaskArgument,
    stat: { type: "boolean", description: "Only the files and their sizes" },
    "no-viewer": { type: "boolean", description: "In cmux, show it on the terminal rather than in a panel" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const state = await readState(await targetTask(args));
    const { task } = state;
    const flags = args.stat ? ["--stat"] : [];
    if (args.json || !isTerminal(1) || task.missing) {
      return void answer(args.json, { name: task.name, diff: await readDiff(state, flags) }, ({ diff }) => diff);
    }
    // On a terminal git shows it, with the person's own pager and colours.
    const from = await forkPoint(state);
    if (!from)
      throw failed("no-base", `"${task.name}" cannot be compared: ${state.standing.why}.`, "Look at it with git.");
    if (!args.stat && !args["no-viewer"] && (await showInViewer(state))) return;
    using scratch = openScratch(task.repo);
    const { runAttached } = await import("../../platform/attached.ts");
    const colour = process.env.NO_COLOR ? ["--no-color"] : [];
    await runAttached(["git", "diff", ...flags, ...colour, from, await snapshotTree(task, scratch), "--"], {
      cwd: task.path,
      env: scratch.env,
    });
  },
});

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
