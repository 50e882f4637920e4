import { RESUME_CHOICES, resumeJob } from "../../../jobs/delegation/resume.ts";
import { adviseOnQueued } from "../../jobs/daemon.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Decide for a job whose failed delegation waits for a person",
  examples: ['wt job resume job-12 retry "The test database is up now"', "wt job resume job-12 abort"],
  args: {
    id: jobArgument,
    choice: { type: "positional", required: true, options: RESUME_CHOICES, description: "retry, continue or abort" },
    text: { type: "positional", description: "Words for the agent" },
    json: jsonFlag,
  },
  async run({ id, choice, text, json }) {
    const job = resumeJob(id, choice, text);
    answer(json, job, () => (choice === "abort" ? `${job.id} is ${job.state}` : `Resumed ${job.id}`));
    if (choice !== "abort") adviseOnQueued({ ...job, state: "queued" });
  },
});
