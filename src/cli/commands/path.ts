import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { targetTask } from "../kit/target.ts";

export default command({
  description: "Print a task's folder",
  examples: ['cd "$(wt path fix-login)"'],
  skipsLogin: true,
  args: { name: optionalTaskArgument, repo: repoFlag, json: jsonFlag },
  async run(args) {
    const { name, path } = await targetTask(args);
    answer(args.json, { name, path }, () => path);
  },
});
