import { failed } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { openInEditor } from "../../remote/editor.ts";
import { findRelay } from "../../rows/cmux/index.ts";
import { rowSettings } from "../../rows/settings.ts";
import { requireFolder } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { log } from "../kit/output.ts";
import { targetTask } from "../kit/target.ts";

export default command({
  description: "Open a task's worktree in VS Code",
  details: "In a cmux row on a VM, it opens on your Mac.",
  examples: ["wt open fix-login"],
  args: { name: optionalTaskArgument, repo: repoFlag },
  async run(args) {
    const task = await targetTask(args);
    requireFolder(task);
    const { host } = rowSettings();
    // The terminal of a VS Code that is connected to this VM has a `code` that reaches it.
    if (!host || process.env.VSCODE_IPC_HOOK_CLI) return openInEditor(task.path, null);
    const byHand = shellLine(["wt", "-H", host, "open", task.name, "-r", task.repo.root]);
    if (await (await findRelay())?.send({ kind: "wt-open", path: task.path })) {
      return log.info(`Asked your Mac to open it. If nothing opens, run there: ${byHand}`);
    }
    throw failed(
      "no-relay",
      "VS Code opens on your own machine, and no cmux row leads there from here.",
      `Run there: ${byHand}`,
    );
  },
});
