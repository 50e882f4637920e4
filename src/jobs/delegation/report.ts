// How one job's outcome is told to an agent in another.

import type { Job } from "../queue/job.ts";
import { findingText } from "../queue/job.ts";
import { requireJob } from "../queue/records.ts";
import { delegationsOf, lastWord } from "./rounds.ts";

/** Sixteen of them must fit in one prompt. */
const LONGEST_OUTCOME = 12_000;

export function describeOutcome(label: string, { agent, state, result, error, task, commit }: Job): string {
  const lists = {
    Finding: result?.findings,
    Change: result?.changes_made,
    Test: result?.tests_run,
    Need: result?.needs,
  };
  const items = Object.entries(lists).flatMap(([name, values = []]) =>
    values.map((value) => `- ${name}: ${findingText(value)}`),
  );
  const lines = [
    `### ${label} (${agent}): ${state}${result ? `, ${result.decision}` : ""}`,
    error?.message,
    result?.summary,
    commit && `Commit ${commit} in the task ${task}.`,
    ...items,
    result?.artifact_body,
  ];
  return lines.filter(Boolean).join("\n").slice(0, LONGEST_OUTCOME);
}

export function describeChildren(children: Job[]): string {
  return children.map((child) => describeOutcome(child.delegation_id ?? child.id, lastWord(child).job)).join("\n\n");
}

/** What the delegations that this one waited for came to. */
export function dependencyReport({ delegation, parent_job_id }: Job): string | null {
  if (!delegation?.deps.length || parent_job_id === null) return null;
  const siblings = delegationsOf(requireJob(parent_job_id));
  const needed = siblings.filter(({ delegation_id }) => delegation.deps.includes(delegation_id ?? ""));
  return `## Results that this job builds on\n\n${describeChildren(needed)}`;
}
