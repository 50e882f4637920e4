// What an agent is told.

import type { Agent } from "../agents/records.ts";
import { dependencyReport } from "../delegation/report.ts";
import { mayDelegate } from "../delegation/rounds.ts";
import type { Action, Job } from "../queue/job.ts";
import { promptOf } from "../queue/records.ts";
import { requireTemplate } from "../templates/catalog.ts";
import type { Workplace } from "./workplace.ts";

const DUTIES: Record<Action, string> = {
  ask: 'Answer the request. Change no files. Put the answer in "summary", with the decision "approved".',
  review:
    'Review the work. Change no files. Decide "approved" or "changes_requested", and list each problem in "findings".',
  implement:
    'Make the change in the working directory. Do not commit, switch branches, push or open a pull request: wt does that when you finish. Decide "implemented".',
};

// The example is not itself valid, so an agent that only echoes its prompt has not answered.
const CONTRACT = `End your reply with one JSON object of this shape, and no other keys:

{"wt_result": {"decision": "<decision>", "summary": "<text>", "findings": [], "changes_made": [], "tests_run": [], "needs": [], "delegations": []}}

The decision is approved, changes_requested, implemented, blocked or failed. Use "blocked" when you lack something, and name it in "needs".`;

const DELEGATING = `To hand work to other agents, list it in "delegations" as {"id", "agent", "action": "ask" | "review" | "implement", "prompt"}, with "deps" naming any that must succeed first. You get their results in a later job. \`wt agent list\` shows the agents.`;

const LONGEST_QUOTE = 8000;

export function jobPrompt(job: Job, agent: Agent, workplace: Workplace, notice: string | null): string {
  const { folder, task, head, diff } = workplace;
  const facts = [
    `Working directory: ${folder}`,
    task && `Task: ${task.name}, on branch ${task.branch}`,
    job.pull_request && `Pull request: #${job.pull_request}`,
    job.issue && `Issue: #${job.issue}`,
    head && `Commit: ${head}`,
    job.delegation?.phase && `Phase: ${job.delegation.phase}`,
  ];
  return paragraphs([
    introduction(agent),
    `# Job ${job.id}: ${job.action}`,
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join("\n"),
    DUTIES[job.action],
    notice,
    diff && `## The change\n\n${diff}`,
    dependencyReport(job),
    `## Request\n\n${promptOf(job)}`,
    `## Result\n\n${CONTRACT}`,
    mayDelegate(job, agent) && DELEGATING,
  ]);
}

export function repairPrompt(problems: string[], previous: string): string {
  return paragraphs([
    "Your last reply had no valid result. Do no more work; only give the result. What was wrong:",
    problems
      .slice(0, 50)
      .map((problem) => `- ${problem}`)
      .join("\n"),
    `## The end of that reply\n\n${previous.slice(-LONGEST_QUOTE)}`,
    `## Result\n\n${CONTRACT}`,
  ]);
}

/** The first message of a new session. */
export function startupPrompt(agent: Omit<Agent, "used_at">): string {
  return paragraphs([
    introduction(agent),
    'Jobs will follow in later messages. For now, do nothing and reply "ready".',
  ]);
}

/** The template goes with every job, so that an update takes effect and a compacted session still has it. */
function introduction({ name, role, template }: Pick<Agent, "name" | "role" | "template">): string {
  return paragraphs([
    `You are ${name}, an agent that works unattended for wt (Coppice). Your role: ${role}.`,
    template && requireTemplate(template).body,
  ]);
}

function paragraphs(parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
