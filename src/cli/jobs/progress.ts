// Shows a tree of jobs as it runs, whichever process runs it.

import { isBelow, type Job } from "../../jobs/queue/job.ts";
import { jobsOfTree } from "../../jobs/queue/records.ts";
import { readProgress } from "../../jobs/run/output.ts";
import { eventsAfter, followEvents } from "../../model/events.ts";
import { renderEvent } from "./render.ts";

/** Output is a file, and writes no event. */
const OUTPUT_MS = 100;

/** Writes the events and output of the job and of all below it, until `isOver` says so. */
export async function followJob(job: Job, write: (text: string) => void, isOver: () => boolean): Promise<void> {
  const seen = new Map<string, { event: number; offset: number }>();
  for await (const _ of followEvents("now", { repo: job.repo }, { tickMs: OUTPUT_MS })) {
    const last = isOver();
    for (const member of jobsOfTree(job.root_job_id)) {
      if (!isBelow(member, job)) continue;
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
