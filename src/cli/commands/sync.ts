import { syncTask } from "../../tasks/sync.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Rebase a task onto its base",
  examples: ["wt sync fix-login", "wt sync fix-login --merge"],
  args: {
    name: optionalTaskArgument,
    merge: { type: "boolean", description: "Merge the base in instead" },
    "no-fetch": { type: "boolean", description: "Do not refresh the base first" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const { synced, remarks } = await syncTask(
      await targetTask(args),
      args.merge ? "merge" : "rebase",
      !args["no-fetch"],
    );
    remark(remarks);
    answer(args.json, synced, ({ name, base, method, updated }) => {
      if (!updated) return `${name} is up to date with ${base}`;
      return method === "merge" ? `Merged ${base} into ${name}` : `Rebased ${name} onto ${base}`;
    });
  },
});
