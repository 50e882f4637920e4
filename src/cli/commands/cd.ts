import { mainCheckout } from "../../git/repo.ts";
import { usage } from "../../platform/errors.ts";
import { requireFolder } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { repoFlag } from "../kit/flags.ts";
import { print } from "../kit/output.ts";
import { targetRepo, targetTask } from "../kit/target.ts";

export default command({
  description: "Go to a task's folder, or to the main checkout",
  details: "This needs the function that `wt shell-init` prints.",
  examples: ["wt cd fix-login", "wt cd", "wt cd -r shop"],
  args: {
    name: { type: "positional", complete: "task", description: "The task (default: the main checkout)" },
    repo: repoFlag,
  },
  async run(args) {
    // The shell function sets this, and goes to the folder that is printed.
    if (!process.env.WT_SHELL_CD) {
      throw usage(
        "no-shell-function",
        "Only your shell can change its folder.",
        "Set it up as shown by: wt shell-init -h",
      );
    }
    if (args.name === undefined) return print(mainCheckout(await targetRepo(args)));
    const task = await targetTask(args);
    requireFolder(task);
    print(task.path);
  },
});
