// Shows a tree of jobs as it runs, whichever process runs it, and reports how it ended.

import { lastWord } from "../../jobs/delegation/rounds.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { descendsFrom } from "../../jobs/queue/job.ts";
import { eventsOf, jobsOfTree, requireJob } from "../../jobs/queue/records.ts";
import { readProgress } from "../../jobs/run/output.ts";
import { eventsAfter, followEvents } from "../../model/events.ts";
import { EXIT } from "../../platform/errors.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { answer, log, write } from "../kit/output.ts";
import { renderEvent, renderResult } from "./render.ts";

/** Progress shows only on a terminal. */
export async function withProgress(job: Job, work: Promise<void>): Promise<void> {
  let isOver = false;
  const show = (text: string): void => write(2, text);
  const shown = isTerminal(2) ? followJob(job, show, () => isOver) : null;
  try {
    await work;
  } finally {
    isOver = true;
    await shown;
  }
}

/** After delegations the answer is that of the last continuation, which `--json` prints under that name. */
export function reportOutcome({ id }: Job, json: boolean): number {
  const job = requireJob(id);
  const { job: last } = lastWord(job);
  const continuation = last.id === job.id ? null : last;
  answer(json, { ...job, continuation }, () => (last.result ? renderResult(last.result) : ""));
  if (last.error) {
    log.error(`${last.id} ${last.state}: ${last.error.message}`);
    log.info(last.error.next);
  } else if (!json) log.info(describeEnd(last));
  return exitCodeOf(job);
}

function exitCodeOf(job: Job): number {
  const { job: last, pending } = lastWord(job);
  if (last.state === "succeeded" && !pending) return 0;
  return last.state === "blocked" || pending ? EXIT.refused : EXIT.failed;
}

function describeEnd(job: Job): string {
  const { id, state, result, commit, task } = job;
  if (lastWord(job).pending) {
    const pause = eventsOf(job).findLast(({ type }) => type === "awaiting_human");
    return `${id} waits for its delegations: ${pause?.message ?? `see wt job show ${id}`}`;
  }
  const made = commit ? `, as ${commit.slice(0, 7)}. See it with: wt diff ${task}` : "";
  return `${id} ${state}${result && result.decision !== state ? `: ${result.decision}` : ""}${made}`;
}

/** Output is a file, and writes no event. */
const OUTPUT_MS = 100;

/** Writes the events and output of the job and of all below it, until `isOver` says so. */
export async function followJob(job: Job, write: (text: string) => void, isOver: () => boolean): Promise<void> {
  const seen = new Map<string, { event: number; offset: number }>();
  for await (const _ of followEvents("now", { repo: job.repo }, { tickMs: OUTPUT_MS })) {
    const last = isOver();
    for (const member of jobsOfTree(job.root_job_id)) {
      if (!descendsFrom(member, job)) continue;
      const { event = 0, offset = 0 } = seen.get(member.id) ?? {};
      const events = eventsAfter(event, { job: member.number });
      const output = await readProgress(member, offset);
      const lines = events.map((entry) => `${renderEvent(entry, member)}\n`);
      // Output has no times of its own. It belongs after the latest start.
      lines.splice(events.findLastIndex(({ type }) => type === "running") + 1, 0, output.text);
      if (lines.some(Boolean)) write(lines.join(""));
      seen.set(member.id, { event: events.at(-1)?.id ?? event, offset: output.offset });
    }
    if (last) return;
  }
}
