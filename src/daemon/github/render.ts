// The comments that wt writes. Every value from an agent or a person goes through `plain`.

import { plain, redact } from "../../github/text.ts";
import type { Agent } from "../../jobs/agents/records.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { findingText } from "../../jobs/queue/job.ts";
import type { Gate } from "../../landing/gate/gate.ts";
import { publicDetail } from "../../landing/pull-request/gate-status.ts";
import { cut } from "../../platform/text.ts";

const FIELD_LIMIT = 2000;
const ANSWER_LIMIT = 20_000;
const SECTION_LIMIT = 7000;

/** All comments come from the user's own login, so this one says which agent speaks. Raw output is never in it. */
export function resultComment(job: Job, template: string | null): string {
  const { result, error } = job;
  const attribution = {
    Agent: job.agent,
    Runtime: job.runtime,
    Template: template,
    Job: `${job.id} (${job.action})`,
    Commit: job.commit ?? (job.task === null ? null : job.head),
  };
  const findings = result?.findings.map(findingText);
  return paragraphs(
    Object.entries(attribution)
      .flatMap(([label, value]) => (value ? `> **${label}:** ${plain(value)}` : []))
      .join("\n"),
    `**Decision:** ${plain(result && !error ? result.decision : job.state)}`,
    // An error's message may quote the agent's output.
    error && `**Cause:** ${plain(error.code)}. On the daemon's machine, see: wt job show ${job.number}`,
    result && `**Summary:** ${field(result.summary, job.action === "ask" ? ANSWER_LIMIT : FIELD_LIMIT)}`,
    section("Findings", findings),
    section("Changes Made", result?.changes_made),
    section("Tests Run", result?.tests_run),
    section("Needs", result?.needs),
    section(
      "Delegations",
      result?.delegations.map(({ id, agent, action }) => `${id}: ${action} by ${agent ?? "a temporary agent"}`),
    ),
  );
}

/** On an issue no command but `ask` acts, so the answer must come from the terminal. */
export function pauseComment(job: string, isPull: boolean): string {
  const how = isPull ? "Comment: /wt resume" : "On the daemon's machine, run: wt job resume";
  return plain(`A delegation of ${job} fell short, and it waits for a person. ${how} ${job} retry|continue|abort`);
}

const COMMANDS = [
  ["/wt <agent> review [text]", "Review this pull request"],
  ["/wt <agent> implement [text]", "Make a change and push it here"],
  ["/wt <agent> ask <text>", "Answer a question; works on issues too"],
  ["/wt status", "Show the task, its jobs and the gate"],
  ["/wt merge", "Merge, if the gate passes"],
  ["/wt retry <job>", "Run a job again"],
  ["/wt cancel <job>", "Stop a job"],
  ["/wt resume <job> retry\\|continue\\|abort [text]", "Answer a job that waits for a person"],
];

export function helpComment(agents: Pick<Agent, "name" | "capabilities">[]): string {
  const rows = COMMANDS.map(([command, effect]) => `| \`${command}\` | ${effect} |`);
  return paragraphs(
    ["| Command | Effect |", "|---|---|", ...rows].join("\n"),
    "Start a line with one. `@<agent>` may stand for `/wt <agent>`, and `/gitmoot` for `/wt`.",
    section(
      "Agents",
      agents.map(({ name, capabilities }) => `${name}: ${capabilities.join(", ")}`),
    ),
  );
}

export function statusComment(task: { name: string; state?: string } | null, jobs: Job[], gate: Gate | null): string {
  return paragraphs(
    task ? `**Task:** ${plain(task.state ? `${task.name}, ${task.state}` : task.name)}` : "No task has this branch.",
    section(
      "Jobs",
      jobs.map(({ id, agent, action, state, result }) => `${id}: ${action} by ${agent}, ${result?.decision ?? state}`),
    ),
    gate && gateChecklist(gate),
  );
}

export function gateChecklist({ verdict, head, checklist }: Gate): string {
  const items = checklist.map((item) => `- [${item.state === "passed" ? "x" : " "}] ${field(publicDetail(item))}`);
  return [`**Gate:** ${verdict} at ${head}`, ...items].join("\n");
}

function section(title: string, entries: string[] = []): string | null {
  const lines: string[] = [];
  let room = SECTION_LIMIT;
  for (const entry of entries) {
    const line = `- ${field(entry)}`;
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  if (lines.length < entries.length) lines.push(`- and ${entries.length - lines.length} more`);
  return lines.length > 0 ? [`**${title}**`, ...lines].join("\n") : null;
}

/** Escaping makes text longer, so it is cut again afterwards. Secrets go first: half of one would not be known. */
function field(text: string, limit = FIELD_LIMIT): string {
  return cut(plain(cut(redact(text), limit)), limit + FIELD_LIMIT);
}

function paragraphs(...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
