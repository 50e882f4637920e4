import { describeTask } from "../../../remote/fetch.ts";
import { command } from "../../kit/command.ts";
import { repoFlag, taskArgument } from "../../kit/flags.ts";
import { printJson } from "../../kit/output.ts";
import { targetTask } from "../../kit/target.ts";

export default command({
  description: "Print what another machine needs to know about a task",
  examples: ["wt remote describe fix-login"],
  skipsLogin: true,
  args: { name: taskArgument, repo: repoFlag },
  run: async (args) => printJson(await describeTask(await targetTask(args))),
});
