import { coveredBy } from "../../tasks/set.ts";
import { describeSync, type Synced, syncEach } from "../../tasks/sync.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { print, printJson } from "../kit/output.ts";
import { type Answered, labelled, withSet } from "../kit/set.ts";
import { remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Rebase a task onto its base",
  details:
    "Only a task's own commits are replayed. With --all or --stack, parents come first; a task that is in use is skipped, and one that conflicts is left as it was, with those on top of it (exit 3).",
  examples: ["wt sync fix-login", "wt sync fix-login --merge", "wt sync ui --stack", "wt sync --all --fix"],
  args: {
    name: optionalTaskArgument,
    all: { type: "boolean", description: "Every task" },
    stack: { type: "boolean", description: "With every other task of its stack" },
    fix: { type: "boolean", description: "Give a conflict to the task's agent, wait, and go on" },
    merge: { type: "boolean", description: "Merge the base in instead" },
    "no-fetch": { type: "boolean", description: "Do not refresh the base first" },
    only: onlyFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.all || args.stack || args.fix) return (await import("../restack.ts")).syncSeveral(args);
    const named = await targetTask(args);
    const all: Answered<Synced>[] = [];
    const members = await coveredBy(named, args.only);
    for await (const { task, synced, remarks } of syncEach(
      members,
      args.merge ? "merge" : "rebase",
      !args["no-fetch"],
    )) {
      all.push({ task, value: synced });
      remark(remarks.map((text) => labelled(task, text)));
      if (!args.json) print(labelled(task, describeSync(synced)));
    }
    if (args.json) printJson(withSet(named, all));
  },
});
