import { planWait, tasksToWaitFor, WAIT_GOALS } from "../../workflow/wait.ts";
import { durationFrom } from "../jobs/flags.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { targetRepo, targetTask } from "../kit/target.ts";
import { awaitTasks } from "../kit/waiting.ts";

export default command({
  description: "Wait until tasks come to rest, or have landed",
  details:
    "Exits 0 when that is reached, 3 as soon as a person is needed, and 1 when a turn or job has failed, a task was removed without landing, or the time is up.",
  examples: ["wt wait fix-login", "wt wait cart tax --until landed --timeout 1h", "wt wait cart tax --any"],
  args: {
    names: {
      type: "positional",
      multiple: true,
      complete: "task",
      description: "The tasks, or the name that attempts share (default: the task you are in)",
    },
    until: { type: "string", options: WAIT_GOALS, default: "idle", description: "What to wait for" },
    any: { type: "boolean", description: "One of them is enough" },
    timeout: { type: "string", valueHint: "duration", description: "Give up after this long" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const timeoutMs = args.timeout === undefined ? undefined : durationFrom("--timeout", args.timeout);
    const repo = await targetRepo(args);
    const named =
      args.names.length > 0 ? args.names.map((name) => tasksToWaitFor(repo, name)) : [[await targetTask(args)]];
    const { ids, contests } = planWait(repo, named, args.until);
    return awaitTasks(repo, ids, { ...args, contests, timeoutMs });
  },
});
