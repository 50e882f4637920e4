import { openPull } from "../../landing/pull-request/open.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Push a task's branch and open its pull request",
  details: "Run it again to push more commits. It prints the pull request's address, and never pushes by force.",
  examples: ["wt pr fix-login", "wt pr fix-login --draft"],
  args: {
    name: optionalTaskArgument,
    draft: { type: "boolean", description: "Open it as a draft" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const { opened, remarks } = await openPull(await targetTask(args), args.draft);
    const { created, draft, number, branch, base } = opened;
    remark(remarks);
    const made = `Opened ${draft ? "draft " : ""}#${number}: ${branch} into ${base}`;
    if (!args.json) log.info(created ? made : `Pushed ${branch} to #${number}`);
    answer(args.json, opened, ({ url }) => url);
  },
});
