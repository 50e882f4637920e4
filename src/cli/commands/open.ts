import { failed } from "../../platform/errors.ts";
import { findProgram, lastLine, run } from "../../platform/process.ts";
import { requireFolder } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { targetTask } from "../kit/target.ts";

const MAC_VS_CODE = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";

export default command({
  description: "Open a task's worktree in VS Code",
  examples: ["wt open fix-login"],
  args: { name: optionalTaskArgument, repo: repoFlag },
  async run(args) {
    const task = await targetTask(args);
    requireFolder(task);
    const program = findProgram("code") ?? findProgram(MAC_VS_CODE);
    if (!program)
      throw failed(
        "no-program",
        "VS Code's `code` command is not installed.",
        `Open this folder in your editor: ${task.path}`,
      );
    const { code, stderr } = await run([program, task.path]);
    if (code !== 0)
      throw failed(
        "editor-failed",
        `VS Code did not open: ${lastLine(stderr)}`,
        `Open this folder yourself: ${task.path}`,
      );
  },
});
