import { retryJob } from "../../../jobs/queue/control.ts";
import { adviseOnQueued } from "../../jobs/daemon.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Queue a failed, blocked or cancelled job again",
  details: "For a job that its delegations blocked, those are queued again instead.",
  examples: ["wt job retry job-12"],
  args: { id: jobArgument, json: jsonFlag },
  async run({ id, json }) {
    const job = retryJob(id);
    answer(json, job, () => `Queued ${job.state === "queued" ? job.id : `the delegations of ${job.id}`} again`);
    adviseOnQueued({ ...job, state: "queued" });
  },
});
