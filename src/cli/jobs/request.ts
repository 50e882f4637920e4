// `agent run`, `ask`, `review` and `implement`.

import type { Action, Job } from "../../jobs/queue/job.ts";
import { whyJobWaits } from "../../jobs/run/claim.ts";
import { readText } from "../../platform/files.ts";
import { LIMITS } from "../../platform/limits.ts";
import { abortOnSignals } from "../../platform/signals.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { taskAround } from "../../tasks/task.ts";
import { jobFor, queueRequest } from "../../workflow/request.ts";
import type { Parsed } from "../kit/arguments.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { adviseOnQueued } from "./daemon.ts";
import { agentArgument, durationFrom } from "./flags.ts";
import { reportOutcome, withProgress } from "./foreground.ts";

export const requestFlags = {
  name: { ...agentArgument, description: "The agent, or an agent type" },
  message: { type: "positional", required: true, description: "What it should do, or - to read that from stdin" },
  task: { type: "string", valueHint: "name", complete: "task", description: "Work in this task's worktree" },
  pr: { type: "integer", min: 1, valueHint: "number", description: "Work on this pull request" },
  "head-sha": { type: "string", valueHint: "commit", description: "Run only if the checkout is at this commit" },
  background: { type: "boolean", description: "Queue it for the daemon, and return" },
  type: { type: "boolean", description: "The name is a type, even if an agent has it too" },
  model: { type: "string", alias: "m", description: "The model for this job" },
  timeout: { type: "string", valueHint: "duration", description: "Stop it after this long (default: 1h)" },
  repo: repoFlag,
  json: jsonFlag,
} as const;

export const baseFlag = {
  type: "string",
  alias: "b",
  valueHint: "branch",
  description: "What a new task starts from",
} as const;

type Arguments = Parsed<typeof requestFlags> & { base?: string };

export function messageFrom({ message }: Arguments): string {
  return message === "-" ? readText("-", LIMITS.text) : message;
}

export async function requestJob(args: Arguments, action: Action, prompt: string): Promise<number> {
  const wanted = await jobFor(resolveRepo(args.repo), {
    agent: args.name,
    action,
    prompt,
    task: args.task ?? taskHere(args, action),
    pr: args.pr,
    headSha: args["head-sha"],
    model: args.model,
    timeout_ms: args.timeout === undefined ? null : durationFrom("--timeout", args.timeout),
  });
  const queue = (): Job => queueRequest(wanted, { asType: args.type, base: args.base });
  if (args.background) return reportQueued(queue(), args.json);

  const { queueAndClaim, runTree } = await import("../../daemon/foreground.ts");
  const signal = abortOnSignals();
  const { job, claimed } = await queueAndClaim(queue);
  if (!claimed && job.state === "queued")
    log.info(`${job.id} waits: ${whyJobWaits(job) ?? "its agent is busy. See: wt lock list"}`);
  await withProgress(job, runTree(job, claimed, { signal, log: log.info }));
  return reportOutcome(job, args.json);
}

/** A question or review asked inside a task is about that task. A job there would wait for its own lock. */
function taskHere({ repo, pr }: Arguments, action: Action): string | undefined {
  const applies = action !== "implement" && repo === undefined && pr === undefined && !process.env.WT_JOB_ID;
  return applies ? taskAround(process.cwd())?.name : undefined;
}

function reportQueued(job: Job, json: boolean): number {
  if (job.state !== "queued") return reportOutcome(job, json);
  answer(json, job, () => `Queued ${job.id}: ${job.action} by ${job.agent}. Follow it with: wt job watch ${job.id}`);
  adviseOnQueued(job);
  return 0;
}
