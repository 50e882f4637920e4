// Agents, jobs and locks as people read them.

import { basename } from "node:path";
import type { Agent } from "../../jobs/agents/records.ts";
import type { ListedLock } from "../../jobs/locks/list.ts";
import type { Job, JobResult, JobState } from "../../jobs/queue/job.ts";
import { findingText } from "../../jobs/queue/job.ts";
import type { JobEvent } from "../../jobs/queue/records.ts";
import { withTilde } from "../../platform/paths.ts";
import { cut, firstLine, printable, timeAgo } from "../../platform/text.ts";
import { isAgent } from "../../runtimes/runtime.ts";
import { paint, type Style } from "../kit/output.ts";
import { type Cell, renderFields, renderTable } from "../kit/table.ts";

const STYLES: Record<JobState, Style> = {
  queued: "dim",
  running: "cyan",
  succeeded: "green",
  blocked: "yellow",
  failed: "red",
  cancelled: "dim",
};

export function stateCell({ state }: Job): Cell {
  return { text: state, style: STYLES[state] };
}

export function renderJobs(jobs: Job[]): string {
  return renderTable(
    ["id", "state", "agent", "action", "repo", "task", "queued", "request"],
    jobs.map((job) => [
      job.id,
      stateCell(job),
      job.agent,
      job.action,
      basename(job.repo),
      job.task,
      timeAgo(job.created_at),
      cut(job.title, 50),
    ]),
  );
}

export function renderResult({ summary, findings, changes_made, tests_run, needs, artifact_body }: JobResult): string {
  const lists = Object.entries({ Findings: findings, Changes: changes_made, Tests: tests_run, Needs: needs });
  const item = (value: unknown): string => `- ${findingText(value)}`;
  const blocks = lists.flatMap(([title, values]) => (values.length > 0 ? [title, ...values.map(item)].join("\n") : []));
  return printable([summary, ...blocks, artifact_body].filter(Boolean).join("\n\n"));
}

export function renderEvent({ at, type, message }: JobEvent, job?: Job): string {
  const label = `${new Date(at).toTimeString().slice(0, 8)} ${job ? `${job.id} ` : ""}${type}`;
  return `${paint("dim", printable(label))}  ${printable(firstLine(message))}`;
}

export function renderAgent(agent: Agent): string {
  return renderFields([
    ["name", agent.name],
    ["runtime", agent.runtime],
    [isAgent(agent.runtime) ? "session" : "command", agent.session],
    ["model", agent.model],
    ["role", agent.role],
    ["capabilities", agent.capabilities.join(", ")],
    ["policy", agent.autonomy_policy],
    ["template", agent.template],
    ["type", agent.type],
    ["repos", agent.repos.map(withTilde).join(", ")],
  ]);
}

export function renderLocks(locks: ListedLock[]): string {
  return renderTable(
    ["kind", "lock", "repo", "owner", "job", "taken"],
    locks.map(({ kind, key, repo, owner, job, acquired_at, stale }) => [
      kind,
      key,
      basename(repo),
      owner,
      job,
      `${timeAgo(acquired_at)}${stale ? " (stale)" : ""}`,
    ]),
  );
}
