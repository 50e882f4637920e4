// What the daemon does besides running jobs. For any one repo these steps run one at a time, across all processes.

import { deleteAgent, findAgent } from "../jobs/agents/records.ts";
import type { Job } from "../jobs/queue/job.ts";
import type { StepContext } from "../workflow/advance.ts";

/**
 * Run in order once a job has settled. A job counts as followed up only when all have returned: after a throw or a
 * crash they all run again, so each must be safe to repeat.
 */
export const AFTER_JOB: ((job: Job, context: StepContext) => Promise<void>)[] = [
  async (job, context) => (await import("./github/steps.ts")).reportJob(job, context),
  async ({ agent, kind, state }) => {
    // A reviewer that was made for one job has nothing more to do.
    if (kind === "request" && state === "succeeded" && findAgent(agent)?.kind === "ephemeral") deleteAgent(agent);
  },
  async ({ task_id }, context) => {
    if (task_id !== null) await (await import("../workflow/advance.ts")).advanceTasks(context, task_id);
  },
];

/** Run for a repo when a turn has ended there, or an autopilot has been turned on. */
export const ON_WAKE: ((context: StepContext) => Promise<void>)[] = [
  async (context) => (await import("../workflow/advance.ts")).advanceTasks(context),
];

/** Run in order for each enabled repo, when the daemon starts and then at every `--poll`. */
export const ON_POLL: ((context: StepContext) => Promise<void>)[] = [
  async (context) => (await import("./github/steps.ts")).pollGitHub(context),
  ...ON_WAKE,
];
