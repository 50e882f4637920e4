import { usage } from "../../platform/errors.ts";
import { abortOnSignals } from "../../platform/signals.ts";
import { type Executed, execCaptured, execOnTerminal } from "../../tasks/exec.ts";
import { listTasks, type Task, taskWithId } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { log, paint, printJson, write } from "../kit/output.ts";
import { targetRepo, targetTask } from "../kit/target.ts";

const INTERRUPTED = 130;

export default command({
  description: "Run a command in a task, with its ports and variables",
  details:
    "The command goes after --, and no shell reads it. The exit code is its own; with --all, that of the first failure.",
  examples: [
    "wt exec fix-login -- npm test",
    "wt exec -- sh -c 'npm start -- --port $WT_PORT'",
    "wt exec --all -- git status -s",
  ],
  args: {
    name: optionalTaskArgument,
    command: {
      type: "positional",
      multiple: true,
      afterDashes: true,
      required: true,
      description: "The program and its arguments",
    },
    all: { type: "boolean", description: "In each task, one after another" },
    repo: repoFlag,
    json: { type: "boolean", description: "Give it no input, and print its exit code and output as one JSON document" },
  },
  async run(args) {
    const { all, json, command: argv } = args;
    if (all && args.name !== undefined)
      throw usage("conflict", "--all and a name both choose the tasks.", "Pass one of them.");
    const tasks = all ? listTasks(await targetRepo(args)) : [await targetTask(args)];
    if (!all && !json) return execOnTerminal(tasks[0] as Task, argv);
    const signal = abortOnSignals();
    const results: Executed[] = [];
    for (const listed of tasks) {
      // The command may be seen to end before the Ctrl-C that ended it arrives here.
      if (signal.aborted || results.at(-1)?.code === INTERRUPTED) break;
      // An earlier command may have run for long.
      const task = taskWithId(listed.repo, listed.id);
      if (!task) continue;
      const { name } = task;
      if (!json) write(2, `${paint("bold", `== ${name}`, 2)}\n`);
      if (all && task.missing) {
        const stderr = `The folder of "${name}" is gone.`;
        log.warn(stderr);
        results.push({ name, code: 1, stdout: "", stderr });
      } else if (json) results.push(await execCaptured(task, argv, signal));
      else results.push({ name, code: await execOnTerminal(task, argv), stdout: "", stderr: "" });
    }
    const failures = results.filter(({ code }) => code !== 0);
    if (json) printJson(all ? results : results[0]);
    else if (tasks.length === 0) log.info("There is no task to run it in.");
    else if (failures.length > 0)
      log.error(`It failed in ${failures.map(({ name, code }) => `${name} (exit ${code})`).join(", ")}.`);
    return failures[0]?.code ?? (signal.aborted ? INTERRUPTED : 0);
  },
});
