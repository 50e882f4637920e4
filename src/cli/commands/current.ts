import { failed } from "../../platform/errors.ts";
import { taskAround } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";

export default command({
  description: "Print the name of the task you are in",
  examples: ["wt current"],
  args: { json: jsonFlag },
  async run({ json }) {
    const task = taskAround(process.cwd());
    if (!task) throw failed("no-task", "You are not inside a task.", "See the tasks with: wt list");
    const { name, repo, path, branch } = task;
    answer(json, { name, repo: repo.root, path, branch }, () => name);
  },
});
