// What the daemon does besides running jobs. For any one repo these steps run one at a time, across all processes.
import type { Repo } from "../git/repo.ts";
import type { Job } from "../jobs/queue/job.ts";

/** `signal` aborts when the process is asked to stop. `log` adds a line to the daemon's log. */
export type StepContext = { repo: Repo; signal: AbortSignal; log: (message: string) => void };

/**
 * Run in order once a job has settled. A job counts as followed up only when all have returned: after a throw or a
 * crash they all run again, so each must be safe to repeat.
 */
export const AFTER_JOB: ((job: Job, context: StepContext) => Promise<void>)[] = [
  async (job, context) => (await import("./github/steps.ts")).reportJob(job, context),
  async ({ task }, context) => {
    if (task !== null) await (await import("../workflow/engine.ts")).advanceTasks(context, task);
  },
];

/** Run in order for each enabled repo, when the daemon starts and then at every `--poll`. */
export const ON_POLL: ((context: StepContext) => Promise<void>)[] = [
  async (context) => (await import("./github/steps.ts")).pollGitHub(context),
  async (context) => (await import("../workflow/engine.ts")).advanceTasks(context),
];
