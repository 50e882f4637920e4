import { resolveRepo } from "../../../tasks/repos.ts";
import { proposeTopology } from "../../../teams/propose/propose.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { log, printJson } from "../../kit/output.ts";

export default command({
  description: "Print a draft topology, from the repository's packages, folders, tests and history",
  details: "It creates nothing. The output is JSON either way; --json leaves out the remark.",
  examples: ["wt team propose > team.json", "wt team propose --members 2"],
  args: {
    members: { type: "integer", min: 1, default: 4, valueHint: "count", description: "The most members to propose" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    printJson(await proposeTopology(resolveRepo(args.repo), args.members));
    if (!args.json)
      log.info("This is a draft, and nothing was made. Save it, refine it, then: wt team init --topology FILE");
  },
});
