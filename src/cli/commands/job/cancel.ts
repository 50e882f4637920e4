import { cancelJob } from "../../../jobs/queue/control.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Cancel a queued or running job, and end every process that it started",
  details: "What it has written stays in its worktree, uncommitted.",
  examples: ["wt job cancel job-12"],
  args: { id: jobArgument, json: jsonFlag },
  run: async ({ id, json }) => answer(json, await cancelJob(id), (job) => `Cancelled ${job.id}`),
});
