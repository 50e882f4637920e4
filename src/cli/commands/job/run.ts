import { claimNow, runTree } from "../../../daemon/foreground.ts";
import { locate } from "../../../git/repo.ts";
import { reconcileRepo } from "../../../model/repos.ts";
import { abortOnSignals } from "../../../platform/signals.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { reportOutcome, withProgress } from "../../jobs/foreground.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { log } from "../../kit/output.ts";

export default command({
  description: "Run a queued job and its delegations here, with no daemon",
  details: "It waits for locks, but not for a rate limit. Ctrl-C cancels the job.",
  examples: ["wt job run job-12"],
  args: { id: jobArgument, json: jsonFlag },
  async run({ id, json }) {
    // The job may be of this repo, from before it was moved.
    const here = locate(process.cwd())?.repo;
    if (here) reconcileRepo(here);
    const signal = abortOnSignals();
    const { job, claimed } = await claimNow(id);
    await withProgress(job, runTree(job, claimed, { signal, log: log.info }));
    return reportOutcome(job, json);
  },
});
