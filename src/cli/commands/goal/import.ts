import { usage } from "../../../platform/errors.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { importGoal } from "../../../workflow/goals/import.ts";
import { describeTitled } from "../../../workflow/status/listing.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { renderGoal, warnOfImport } from "./shared.ts";

export default command({
  description: "Plan a task for each `### Task N: Title` in a file",
  details: "The text under a heading is that task's brief. Importing again updates the text and keeps each state.",
  examples: ["wt goal import GOAL.md"],
  skipsLogin: true,
  args: {
    goal: { type: "positional", complete: "file", description: "The goal file, or - for stdin" },
    file: { type: "string", valueHint: "file|-", complete: "file", description: "The same, as a flag" },
    id: { type: "string", description: "The goal's name (default: the file's)" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run({ id, repo, json, ...args }) {
    const [file, second] = [args.goal, args.file].filter((given) => given !== undefined);
    if (file === undefined || second !== undefined)
      throw usage("missing-argument", "wt goal import needs one file.", "See: wt goal import -h");
    const target = resolveRepo(repo);
    const imported = importGoal(target, file, id);
    const goal = { ...imported, tasks: await describeTitled(target, imported.tasks) };
    answer(json, goal, renderGoal);
    warnOfImport(goal);
    const next = goal.tasks.find(({ state }) => state === "planned");
    if (next && !json) log.info(`Start with: wt task run ${next.name} --owner <agent>`);
  },
});
