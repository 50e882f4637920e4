import type { Job } from "../../../jobs/queue/job.ts";
import { jobsOfTree, promptOf, requireJob } from "../../../jobs/queue/records.ts";
import { outputPath } from "../../../jobs/run/output.ts";
import { formatDuration } from "../../../platform/duration.ts";
import { readRaw } from "../../../platform/files.ts";
import { withTilde } from "../../../platform/paths.ts";
import { isTerminal } from "../../../platform/terminal.ts";
import { printable, timeAgo } from "../../../platform/text.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { renderJobs, renderResult, stateCell } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer, write } from "../../kit/output.ts";
import { renderFields } from "../../kit/table.ts";

export default command({
  description: "Show a job, its result and the jobs that came of it",
  examples: ["wt job show job-12", "wt job show 12 --raw"],
  skipsLogin: true,
  args: { id: jobArgument, raw: { type: "boolean", description: "Print what the agent printed" }, json: jsonFlag },
  async run({ id, raw, json }) {
    const job = requireJob(id);
    const output = raw ? (readRaw(outputPath(job)) ?? "") : undefined;
    if (output !== undefined && !json) return write(1, isTerminal(1) ? printable(output) : output);
    const children = jobsOfTree(job.root_job_id).filter(({ parent_job_id }) => parent_job_id === job.id);
    const shown = { ...job, prompt: promptOf(job), children: children.map((child) => child.id), raw_output: output };
    answer(json, shown, () =>
      [render(job), job.result && renderResult(job.result), children.length > 0 && renderJobs(children)]
        .filter(Boolean)
        .join("\n\n"),
    );
  },
});

function render(job: Job): string {
  const { started_at, finished_at, input_tokens, output_tokens, cost_usd } = job;
  return renderFields([
    ["job", job.id],
    ["state", stateCell(job)],
    ["decision", job.result?.decision],
    ["cause", job.error?.message],
    ["next", job.error?.next],
    ["waits for", job.held ? job.delegation?.deps.join(", ") : null],
    ["request", `${job.action}: ${job.title}`],
    ["agent", job.temporary_worker ?? job.agent],
    ["session", job.session],
    ["repo", withTilde(job.repo)],
    ["task", job.task],
    ["pull request", job.pull_request],
    ["commit", job.commit],
    ["parent", job.parent_job_id],
    ["attempt", job.attempt > 1 ? job.attempt : null],
    ["queued", timeAgo(job.created_at)],
    ["took", started_at && finished_at && formatDuration(Date.parse(finished_at) - Date.parse(started_at))],
    ["tokens", input_tokens === null ? null : `${input_tokens} in, ${output_tokens} out`],
    ["cost", cost_usd === null ? null : `$${cost_usd.toFixed(4)}`],
  ]);
}
