// What the workflow asks of agents. The first line of each is the job's title.

import { listSome, printable } from "../platform/text.ts";
import { UNATTENDED } from "../sessions/launch.ts";
import type { Tip } from "../tasks/base.ts";
import type { Fault } from "./faults.ts";

const QUOTE_LIMIT = 20_000;
const MOST_FAULTS = 20;

export function reviewPrompt(brief: string, base: Tip, head: string): string {
  return [
    `Review commit ${head.slice(0, 7)} before it lands on ${base.name}`,
    `See the whole change with: git diff ${base.commit}...${head}`,
    brief && `It was written for this brief:\n${quoted(brief)}`,
    'Change no file. Decide "approved" if it may be merged as it is. Otherwise decide "changes_requested", and list each change that is needed under "findings".',
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function fixPrompt(brief: string, faults: Fault[]): string {
  return [...describeFaults(faults), brief && `The task's brief was:\n${quoted(brief)}`].filter(Boolean).join("\n\n");
}

/** For an agent in its own conversation, which has the brief, and commits for itself. */
export function fixMessage(faults: Fault[]): string {
  return [...describeFaults(faults), UNATTENDED].join("\n\n");
}

function describeFaults(faults: Fault[]): string[] {
  const left = faults.length - MOST_FAULTS;
  return [
    `Fix: ${listSome(
      faults.map(({ summary }) => summary),
      MOST_FAULTS,
    )}`,
    "This task cannot land until the following is put right. Change nothing else.",
    ...faults
      .slice(0, MOST_FAULTS)
      .map(({ advice, evidence }) => (evidence ? `${advice}\n${quoted(evidence)}` : advice)),
    ...(left > 0 ? [`There are ${left} more.`] : []),
  ];
}

export function quoted(raw: string): string {
  const text = printable(Bun.stripANSI(raw));
  const cut = text.length > QUOTE_LIMIT ? `${text.slice(0, QUOTE_LIMIT)}\n(cut short)` : text;
  return cut.trimEnd().replace(/^/gm, "> ");
}
