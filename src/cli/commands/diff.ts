import { isatty } from "node:tty";
import { failed } from "../../platform/errors.ts";
import { forkPoint, readDiff } from "../../tasks/status/history.ts";
import { openScratch, snapshotTree } from "../../tasks/status/snapshot.ts";
import { readState } from "../../tasks/status/status.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { targetTask } from "../kit/target.ts";

export default command({
  description: "Show all that a task has changed since it left its base, committed or not",
  examples: ["wt diff fix-login", "wt diff --stat"],
  args: {
    name: optionalTaskArgument,
    stat: { type: "boolean", description: "Only the files and their sizes" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const state = await readState(await targetTask(args));
    const { task } = state;
    const flags = args.stat ? ["--stat"] : [];
    if (args.json || !isatty(1) || task.missing) {
      return void answer(args.json, { name: task.name, diff: await readDiff(state, flags) }, ({ diff }) => diff);
    }
    // On a terminal git shows it, with the person's own pager and colours.
    const from = await forkPoint(state);
    if (!from)
      throw failed("no-base", `"${task.name}" cannot be compared: ${state.standing.why}.`, "Look at it with git.");
    using scratch = openScratch(task.repo);
    const { runAttached } = await import("../../platform/attached.ts");
    const colour = process.env.NO_COLOR ? ["--no-color"] : [];
    await runAttached(["git", "diff", ...flags, ...colour, from, await snapshotTree(task, scratch), "--"], {
      cwd: task.path,
      env: scratch.env,
    });
  },
});
